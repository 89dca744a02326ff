// The cases in Charm++. Usage: twin KERNEL RANKS OBJECTS BYTES ROUNDS TURNS LAPS VARIANT
//
// The idioms are the fastest that Charm++ offers for each: messages instead of marshalled
// parameters, sent on instead of allocated anew, [expedited] entries, counters instead of SDAG, and
// arrays that promise not to grow or move where they don't.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "NDMeshStreamer.h"

extern "C" {
#include "work.h"
}

struct Setting : work {};
PUPbytes(Setting);

#include "twin.decl.h"

CProxy_Timer timer;
Setting setting;
static thread_local long tally;

struct Token : CMessage_Token {
    long value;
    explicit Token(long first) : value(first) {}
};

struct Payload : CMessage_Payload {
    int64_t *words;
};

static CkCallback turnEnd() {
    return CkCallback(CkReductionTarget(Timer, turnEnd), timer);
}

static CkCallback turnSum() {
    return CkCallback(CkReductionTarget(Timer, turnSum), timer);
}

static std::vector<int64_t> countingWords() {
    std::vector<int64_t> words(word_count(&setting));
    fill_words(words.data(), words.size());
    return words;
}

struct Auditor : CBase_Auditor {
    void audit() {
        const long figures[] = {tally, CkMyRank() == 0 ? resident_bytes() : 0};
        tally = 0;
        contribute(sizeof figures, figures, CkReduction::sum_long,
                   CkCallback(CkReductionTarget(Timer, lap), timer));
    }
};

struct Ring : CBase_Ring {
    int next = (thisIndex + 1) % setting.objects;
    int partner = (thisIndex + setting.objects / 2) % setting.objects;
    std::vector<int64_t> words = countingWords();

    void hop(Token *token) {
        tally += token->value;
        if (token->value-- > 0) {
            thisProxy[next].hop(token);
        } else {
            delete token;
            timer.turnEnd();
        }
    }

    void send(long left) {
        words[0] = left;
        Payload *payload = new (words.size()) Payload;
        std::memcpy(payload->words, words.data(), setting.bytes);
        thisProxy[next].carry(payload);
    }

    void carry(Payload *payload) {
        const long left = payload->words[0];
        tally += read_payload(&setting, payload->words, words.size());
        delete payload;
        if (left > 0) {
            send(left - 1);
        } else {
            timer.turnEnd();
        }
    }

    void serve() {
        if (thisIndex < partner) {
            thisProxy[partner].hit(new Token(2 * setting.rounds - 1));
        }
    }

    void hit(Token *token) {
        const long ball = token->value--;
        tally += ball;
        if (ball > 0) {
            thisProxy[partner].hit(token);
        } else {
            delete token;
        }
        if (ball <= 1) {
            contribute(turnEnd());
        }
    }

    void add() {
        const long value = thisIndex;
        contribute(sizeof value, &value, CkReduction::sum_long, turnSum());
    }
};

// The flood through TRAM, whose buffer holds one volley, so that it leaves without a timer.
struct Streamer : CBase_Streamer {
    int partner = (thisIndex + setting.objects / 2) % setting.objects;

    void serve() {
        if (thisIndex < partner) {
            thisProxy[partner].hit(2 * setting.rounds - 1);
        }
    }

    void hit(long ball) {
        tally += ball;
        if (ball > 0) {
            thisProxy[partner].hit(ball - 1);
        }
        if (ball <= 1) {
            contribute(turnEnd());
        }
    }
};

struct Small : CBase_Small {
    long value = thisIndex;

    Small() {
        contribute(sizeof value, &value, CkReduction::sum_long, turnSum());
    }
};

struct Mover : CBase_Mover {
    std::vector<int64_t> words;
    long moves = 0, units = 0;
    int home = CkMyPe();

    explicit Mover(bool balanced) : words(countingWords()) {
        usesAtSync = balanced;
    }
    explicit Mover(CkMigrateMessage *) {}

    void pup(PUP::er &p) override {
        p | words;
        p | moves;
        p | units;
        p | home;
    }

    void bounce() {
        tally += moves > 0 && CkMyPe() == (home + moves) % 2;
        if (moves++ < 2 * setting.rounds) {
            migrateMe(1 - CkMyPe());
        } else {
            moves = 0;
            contribute(turnEnd());
        }
    }

    void ckJustMigrated() override {
        CBase_Mover::ckJustMigrated();
        if (moves > 0) {
            thisProxy[thisIndex].bounce();
        }
    }

    void work(long lap) {
        units = alternating_units(&setting, CkMyPe(), lap);
        compute(units);
        contribute(sizeof units, &units, CkReduction::sum_long, turnSum());
    }

    void mark() {
        AtSync();
    }

    void ResumeFromSync() override {
        const long difference = CkMyPe() == 0 ? units : -units;
        contribute(sizeof difference, &difference, CkReduction::sum_long, turnSum());
    }

    void check() {
        const long sum = sum_words(words.data(), words.size());
        contribute(sizeof sum, &sum, CkReduction::sum_long, turnSum());
    }
};

// A neighbour is at most one step ahead, so two counters tell the steps apart.
struct Cell : CBase_Cell {
    int left = (thisIndex + setting.objects - 1) % setting.objects;
    int right = (thisIndex + 1) % setting.objects;
    long step = 0, lastStep = 0, units = 0;
    Token *heard[2][2] = {};
    int count[2] = {};

    void exchange(Token *toLeft, Token *toRight) {
        toLeft->value = toRight->value = step;
        thisProxy[left].hear(toLeft);
        thisProxy[right].hear(toRight);
    }

    void advance() {
        while (step < lastStep && count[step % 2] == 2) {
            Token **tokens = heard[step % 2];
            count[step % 2] = 0;
            tally += tokens[0]->value == step && tokens[1]->value == step;
            compute(units);
            if (++step < lastStep) {
                exchange(tokens[0], tokens[1]);
            } else {
                delete tokens[0];
                delete tokens[1];
                contribute(turnEnd());
            }
        }
    }

    void start(long taskUnits) {
        units = taskUnits;
        lastStep = step + setting.rounds;
        exchange(new Token(0), new Token(0));
        advance();
    }

    void hear(Token *token) {
        const int parity = token->value % 2;
        heard[parity][count[parity]++] = token;
        advance();
    }
};

// Laps, turns and stages work as in Tern's harness.
class Timer : public CBase_Timer {
    using Stage = void (Timer::*)();

    Stage kernel = nullptr, then = nullptr;
    CProxy_Auditor auditors;
    CkArrayID objects;
    struct laps laps = {};
    long operations = 0, expected = 0, turnsLeft = 0, lastSum = 0, totalUnits = 0,
         residentBefore = 0;
    double lapStart = 0, excluded = 0, stoppedAt = 0, worstImbalance = 0;

    static CkArrayOptions grid(bool moving = false) {
        return CkArrayOptions(setting.objects).setStaticInsertion(true).setAnytimeMigration(moving);
    }

    void ring() {
        const long hops = setting.rounds * setting.objects;
        CProxy_Ring(objects)[0].hop(new Token(hops - 1));
        operations += hops;
        expected += sum_below(hops);
    }

    void payload() {
        const long hops = setting.rounds * setting.objects;
        CProxy_Ring(objects)[0].send(hops - 1);
        operations += hops;
        expected += payload_total(&setting, hops);
    }

    void flood() {
        if (setting.variant == AGGREGATED) {
            CProxy_Streamer(objects).serve();
        } else {
            CProxy_Ring(objects).serve();
        }
        operations += setting.objects * setting.rounds;
        expected += setting.objects / 2 * sum_below(2 * setting.rounds);
    }

    void reduce() {
        CProxy_Ring(objects).add();
        operations++;
        expected += sum_below(setting.objects);
    }

    void create() {
        CProxy_Small::ckNew(grid());
        operations += setting.objects;
        expected += sum_below(setting.objects);
    }

    void grain() {
        const long units = units_at_half_efficiency(&laps);
        const long tasks = setting.objects * setting.rounds / CORES;
        CProxy_Cell(objects).start(units);
        operations += tasks;
        expected += setting.objects * setting.rounds;
        excluded += double(tasks * units) * unit_seconds();
    }

    void checkState() {
        stoppedAt = now();
        CProxy_Mover(objects).check();
        expected += setting.objects * sum_below(word_count(&setting));
        then = &Timer::checked;
    }

    void checked() {
        excluded += now() - stoppedAt;
        turnEnd();
    }

    void migrate() {
        CProxy_Mover(objects).bounce();
        operations += 2 * setting.rounds * setting.objects;
        expected += 2 * setting.rounds * setting.objects;
        then = &Timer::checkState;
    }

    void balance() {
        stoppedAt = now();
        CProxy_Mover(objects).work(laps.count);
        then = &Timer::markStep;
    }

    void markStep() {
        totalUnits = lastSum;
        expected += totalUnits;
        excluded += now() - stoppedAt;
        CProxy_Mover(objects).mark();
        then = &Timer::judgeBalance;
    }

    void judgeBalance() {
        checkState();
        operations++;
        expected += lastSum;
        worstImbalance = std::max(worstImbalance, imbalance_of(totalUnits, lastSum));
    }

    void createObjects() {
        if (kernel == &Timer::migrate || kernel == &Timer::balance) {
            objects =
                CProxy_Mover::ckNew(kernel == &Timer::balance, grid(kernel == &Timer::migrate));
        } else if (kernel == &Timer::grain) {
            objects = CProxy_Cell::ckNew(grid());
        } else if (setting.variant == AGGREGATED) {
            objects = CProxy_Streamer::ckNew(grid());
        } else if (kernel != &Timer::create) {
            objects = CProxy_Ring::ckNew(grid());
        }
    }

  public:
    explicit Timer(CkArgMsg *arguments) {
        const std::map<std::string, Stage> kernels = {
            {"ring", &Timer::ring},       {"payload", &Timer::payload}, {"flood", &Timer::flood},
            {"reduce", &Timer::reduce},   {"create", &Timer::create},   {"grain", &Timer::grain},
            {"migrate", &Timer::migrate}, {"balance", &Timer::balance}};
        char **argv = arguments->argv;
        if (arguments->argc != 9 || !kernels.count(argv[1])) {
            CkAbort("usage: twin KERNEL RANKS OBJECTS BYTES ROUNDS TURNS LAPS VARIANT");
        }
        if (CkNumPes() != std::stoi(argv[2])) {
            CkAbort("wrong number of ranks: was Charm++ built with another MPI than Tern?");
        }
        kernel = kernels.at(argv[1]);
        setting.objects = std::stol(argv[3]);
        setting.bytes = std::stol(argv[4]);
        setting.rounds = std::stol(argv[5]);
        setting.turns = std::stol(argv[6]);
        setting.laps = std::min<long>(std::stol(argv[7]), MAX_LAPS);
        setting.variant = variant(std::stoi(argv[8]));
        delete arguments;
        timer = thisProxy;
        createObjects();
        auditors = CProxy_Auditor::ckNew();
        auditors.audit();
    }

    void lap(int, long *audit) {
        if (audit[0] != expected) {
            CkAbort("wrong result: tallied %ld, not %ld", audit[0], expected);
        }
        if (long(laps.count) == setting.laps) {
            print_laps(&laps);
            print_figure("bytes", double(audit[1] - residentBefore) / setting.objects);
            print_figure("imbalance", worstImbalance);
            CkExit();
            return;
        }
        if (laps.count == 0) {
            residentBefore = audit[1];
        }
        operations = expected = 0;
        excluded = 0;
        turnsLeft = setting.turns;
        lapStart = now();
        (this->*kernel)();
    }

    void turnEnd() {
        if (const Stage stage = then) {
            then = nullptr;
            (this->*stage)();
        } else if (--turnsLeft > 0) {
            (this->*kernel)();
        } else {
            laps.seconds[laps.count++] = (now() - lapStart - excluded) / operations;
            auditors.audit();
        }
    }

    void turnSum(long sum) {
        lastSum = sum;
        tally += sum;
        turnEnd();
    }
};

#include "twin.def.h"
