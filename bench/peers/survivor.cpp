// The checkpoint and recovery cases in Charm++, with the arguments of twin.cpp. It takes LAPS
// double in-memory checkpoints, prints the lines that ordeal.h describes, and ends after TURNS
// recoveries.
#include <cstdint>
#include <memory>
#include <string>
#include <unistd.h>

extern "C" {
#include "work.h"
}

#include "survivor.decl.h"

CProxy_Main caller;
long wordCount;

// Of rank 0, which is never killed. They are outside the objects so that they never roll back.
static long objects, checkpointsLeft, kills, recoveries, awaited, victim;
static bool renewing;
static double began, answeredAt;

struct Holder : CBase_Holder {
    // Unlike a vector, this isn't zeroed before it is unpacked.
    std::unique_ptr<int64_t[]> words{new int64_t[wordCount]};

    Holder() {
        fill_words(words.get(), wordCount);
        words[0] = thisIndex;
        contribute(CkCallback(CkReductionTarget(Main, checkpoint), caller));
    }
    explicit Holder(CkMigrateMessage *message) : CBase_Holder(message) {}

    void pup(PUP::er &p) override {
        PUParray(p, words.get(), wordCount);
    }

    void answer() {
        caller.answered(CkMyPe() == CkNumPes() - 1 ? getpid() : 0);
    }

    void check() {
        caller.checked(are_marked_words(words.get(), wordCount, thisIndex));
    }
};

struct Main : CBase_Main {
    CProxy_Holder holders;

    explicit Main(CkArgMsg *arguments) {
        if (arguments->argc != 9) {
            CkAbort("usage: survivor KERNEL RANKS OBJECTS BYTES ROUNDS TURNS LAPS VARIANT");
        }
        objects = std::stol(arguments->argv[3]);
        wordCount = std::stol(arguments->argv[4]) / sizeof(int64_t);
        kills = std::stol(arguments->argv[6]);
        checkpointsLeft = std::stol(arguments->argv[7]);
        delete arguments;
        caller = thisProxy;
        holders = CProxy_Holder::ckNew(objects);
    }
    explicit Main(CkMigrateMessage *message) : CBase_Main(message) {}

    void pup(PUP::er &p) override {
        p | holders;
    }

    void checkpoint() {
        CkCallback then(CkIndex_Main::resume(), thisProxy);
        began = now();
        CkStartMemCheckpoint(then);
    }

    // Charm++ calls this after a checkpoint, and after a recovery from it.
    void resume() {
        if (renewing) {
            renewing = false;
            CkStartQD(CkCallback(CkIndex_Main::announce(), thisProxy));
            return;
        }
        if (checkpointsLeft == 0) {
            recoveries++;
        } else {
            CkPrintf("checkpointed: %.6f\n", now() - began);
            checkpointsLeft--;
        }
        if (checkpointsLeft > 0) {
            // The ranks swap their buffers only after this callback, and the next must wait for it.
            CkStartQD(CkCallback(CkIndex_Main::checkpoint(), thisProxy));
        } else {
            callAll([](CProxyElement_Holder holder) { holder.answer(); });
        }
    }

    // Plain sends: in Charm++ 8.0.1, a broadcast and a reduction here hang after a recovery.
    void callAll(void (*call)(CProxyElement_Holder)) {
        awaited = objects;
        for (int i = 0; i < objects; i++) {
            call(holders[i]);
        }
    }

    void answered(long pid) {
        victim = pid ? pid : victim;
        if (--awaited == 0) {
            answeredAt = now();
            callAll([](CProxyElement_Holder holder) { holder.check(); });
        }
    }

    void checked(bool sound) {
        if (!sound) {
            CkAbort("wrong result: an object's words have changed");
        }
        if (--awaited > 0) {
            return;
        }
        // A recovery uses up the checkpoint, and a kill before the next one would end the job.
        renewing = recoveries > 0 && recoveries < kills;
        if (renewing) {
            checkpoint();
        } else {
            announce();
        }
    }

    void announce() {
        CkPrintf("%s: %.6f %ld\n", recoveries ? "recovered" : "ready", answeredAt, victim);
        if (recoveries == kills) {
            CkExit();
        }
    }
};

#include "survivor.def.h"
