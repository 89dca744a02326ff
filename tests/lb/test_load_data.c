/* Writing and reading LBDatafiles. In the JSON here, ' stands for ". */
#include "cases.h"

#include "lb/dump.h"
#include "lb/recording.h"

#include <brotli/encode.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define PHASE(id, tasks) "{'id':" #id ",'tasks':[" tasks "]}"
#define TASK(id, time) "{'entity':{'id':" #id ",'migratable':true},'time':" #time "}"
#define FILE_OF(phases) "{'phases':[" phases "]}"
#define ONE_TASK(fields) FILE_OF(PHASE(0, "{" fields "}"))

static size_t loose_edges;

static bool try_reading(const char *folder, int64_t phase, lb_case *c, lb_error *error) {
    *c = (lb_case){};
    lb_recording *recording = lb_recording_read(folder, error);
    const bool ok = recording && lb_recording_case(recording, phase, c, &loose_edges, error);
    lb_recording_free(recording);
    return ok;
}

static lb_case read_case(const char *folder, int64_t phase) {
    lb_case c;
    lb_error error;
    if (!try_reading(folder, phase, &c, &error)) {
        fail_msg("%s", error.text);
        abort(); /* cmocka does not declare that a failure never returns */
    }
    return c;
}

static void expect_total_load(const char *folder, int64_t phase, double load) {
    lb_case c = read_case(folder, phase);
    assert_near(measure_present(&c).mean * (double)c.problem.rank_count, load);
    lb_case_free(&c);
}

static void expect_refusal(const char *folder, int64_t phase, const char *cause) {
    lb_case c;
    lb_error error;
    assert_false(try_reading(folder, phase, &c, &error));
    lb_case_free(&c);
    if (!strstr(error.text, cause) || !strstr(error.text, folder))
        fail_msg("'%s' does not name the folder and '%s'", error.text, cause);
}

static lb_dump *open_dump(const char *folder, int32_t rank, int32_t rank_count) {
    lb_error error;
    lb_dump *dump = lb_dump_open(folder, rank, rank_count, &error);
    if (!dump)
        fail_msg("%s", error.text);
    return dump;
}

static bool dump_tasks(lb_dump *dump, uint64_t phase, uint64_t count, lb_error *error) {
    lb_dump_begin(dump, phase, &(tern_lb_rank){.capacity = 1});
    for (uint64_t id = 0; id < count; id++)
        lb_dump_add_task(dump, &(lb_dump_task){.id = id, .time = 1});
    return lb_dump_end(dump, error);
}

static void what_is_written_reads_back(void **) {
    const char *folder = text_of("%s/made/on 100%%s demand", scratch_folder());
    const uint64_t ids[] = {0, UINT64_MAX - 1};
    for (int32_t r = 0; r < 2; r++) {
        lb_dump *dump = open_dump(folder, r, 2);
        lb_dump_begin(dump, 40, &(tern_lb_rank){r ? 0.25 : 1, 0.5 * r, r ? 4096 : 0, r});
        lb_dump_add_task(dump, &(lb_dump_task){ids[r], 3, (int64_t[]){-1, 2}, 2, r, r == 0, 0.1 + r,
                                               5000000000});
        lb_dump_add_edge(dump, &(lb_dump_edge){ids[r], ids[1 - r], 64.5, 0.25});
        lb_error error;
        assert_true(lb_dump_end(dump, &error));
        lb_dump_close(dump);
    }
    lb_case c = read_case(folder, 40);
    assert_int_equal(c.problem.object_count, 2);
    assert_true(c.objects[0].load == 0.1 && !c.objects[0].pinned && c.objects[0].rank == 0);
    assert_true(c.objects[1].load == 1.1 && c.objects[1].pinned && c.objects[1].rank == 1);
    assert_int_equal(c.objects[1].bytes, 5000000000);
    const tern_lb_rank rank = c.ranks[1];
    assert_true(rank.capacity == 0.25 && rank.fixed == 0.5 && rank.memory == 4096 &&
                rank.host == 1);
    assert_int_equal(c.problem.edge_count, 2);
    const tern_lb_edge edge = c.edges[1];
    assert_true(edge.from == 1 && edge.to == 0 && edge.bytes == 64.5 && edge.messages == 1);
    lb_case_free(&c);
}

/* vt's schema allows no other keys, and tells floats from integers. */
static void what_is_written_has_the_schemas_types(void **) {
    const char *folder = scratch_folder();
    lb_dump *dump = open_dump(folder, 0, 1);
    lb_dump_begin(dump, 0, &(tern_lb_rank){.capacity = 1});
    lb_dump_add_task(dump, &(lb_dump_task){1, 2, (int64_t[]){3}, 1, 0, true, 2, 8});
    lb_dump_add_task(dump, &(lb_dump_task){2, 2, (int64_t[]){4}, 1, 0, true, NAN, 8});
    lb_dump_add_edge(dump, &(lb_dump_edge){1, 2, 1e20, 3});
    lb_error error;
    assert_true(lb_dump_end(dump, &error));
    lb_dump_close(dump);

    json_t *root = json_load_file(text_of("%s/data.0.json", folder), 0, nullptr);
    json_t *tasks = nullptr;
    json_t *edge = nullptr;
    const size_t strictly = JSON_STRICT | JSON_VALIDATE_ONLY;
    assert_false(json_unpack_ex(root, nullptr, strictly, "{ss s{ss si s{*}} s[{si s{*} so so}]}",
                                "type", "metadata", "type", "rank", "attributes", "phases", "id",
                                "user_defined", "tasks", "communications"));
    assert_false(
        json_unpack(root, "{s[{so s[o]}]}", "phases", "tasks", &tasks, "communications", &edge));
    for (size_t i = 0; i < 2; i++)
        assert_false(json_unpack_ex(json_array_get(tasks, i), nullptr, strictly,
                                    "{s{ss si si si sb s[i]} si ss sf s{sf}}", "entity", "type",
                                    "id", "collection_id", "home", "migratable", "index", "node",
                                    "resource", "time", "user_defined", "task_serialized_bytes"));
    assert_false(json_unpack_ex(edge, nullptr, strictly, "{ss s{ss si} s{ss si} si sf}", "type",
                                "from", "type", "id", "to", "type", "id", "messages", "bytes"));
    json_decref(root);
}

static void the_file_is_whole_after_each_phase(void **) {
    const char *folder = scratch_folder();
    lb_dump *dump = open_dump(folder, 0, 1);
    expect_refusal(folder, 0, "has no phase that all of its files recorded");
    const uint64_t counts[] = {3, 0, 2000};
    for (uint64_t phase = 0; phase < COUNT(counts); phase++) {
        lb_error error;
        assert_true(dump_tasks(dump, phase, counts[phase], &error));
        expect_total_load(folder, (int64_t)phase, (double)counts[phase]);
    }
    lb_dump_close(dump);
}

static void a_failed_write_loses_only_its_phase(void **) {
    const char *folder = scratch_folder();
    lb_dump *dump = open_dump(folder, 0, 1);
    lb_error error;
    assert_true(dump_tasks(dump, 1, 2, &error));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, before.rlim_max});
    const bool written = dump_tasks(dump, 2, 1000, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_false(written);
    assert_non_null(strstr(error.text, "data.0.json: File too large"));
    expect_total_load(folder, 1, 2);
    assert_true(dump_tasks(dump, 3, 5, &error));
    expect_total_load(folder, 3, 5);
    lb_dump_close(dump);

    assert_null(lb_dump_open(scratch_file("plain", ""), 0, 1, &error));
    assert_non_null(strstr(error.text, "plain': Not a directory"));
}

static void brotli_is_known_by_its_contents(void **) {
    const char *folder = put_json(scratch_folder(), "plain", FILE_OF(PHASE(0, TASK(1, 2.5))));
    const char *text = text_of("%s%200000s", read_text(text_of("%s/plain", folder)), "");
    uint8_t packed[1024];
    size_t size = sizeof packed;
    assert_true(BrotliEncoderCompress(5, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_TEXT, strlen(text),
                                      (const uint8_t *)text, &size, packed));
    put_bytes(folder, "data.0.json", packed, size);
    put_json(folder, "data.1.json.br", FILE_OF(PHASE(0, TASK(2, 1))));
    expect_total_load(folder, 0, 3.5);
    put_bytes(folder, "data.0.json", packed, size - 1);
    expect_refusal(folder, 0, "data.0.json: is neither a JSON object in UTF-8 nor a whole brotli");
}

static void ranks_come_from_names_metadata_and_nodes(void **) {
    const char *folder = scratch_folder();
    for (int r = 0; r < 12; r++)
        put_json(folder, text_of("run.v2.%d.%s", r, r % 2 ? "json" : "JSON"),
                 text_of("{'metadata':{'shared_node':{'id':%d}},'phases':[" PHASE(
                             7, TASK(% d, % d)) "]}",
                         5 - r % 3, r, r));
    put_json(folder, "run.v2.0.JSON",
             "{'metadata':{'rank':1},'phases':[" PHASE(7, TASK(1, 1)) "]}");
    put_json(
        folder, "run.v2.1.json",
        "{'metadata':{'rank':0},'phases':[" PHASE(7, "{'entity':{'id':0},'time':9,'node':9}") "]}");
    put_json(folder, "report.json", "{}");
    put_json(folder, "._run.v2.0.json", "x");
    lb_case c = read_case(folder, 7);
    assert_int_equal(c.problem.rank_count, 12);
    for (size_t i = 0; i < 12; i++)
        assert_near(c.objects[i].load, c.objects[i].rank);
    assert_int_equal(c.ranks[11].host, 2);
    assert_int_equal(c.ranks[10].host, 4);
    lb_case_free(&c);
}

static void edges_find_their_ends_in_any_file(void **) {
    const char *folder = scratch_folder();
    put_json(folder, "a.0.json",
             "{'phases':[{'id':0,'tasks':["
             "{'entity':{'id':8589934593},'time':1,'subphases':[{'id':0,'time':0.5}]},"
             "{'entity':{'id':1},'time':0,'user_defined':{'task_footprint_bytes':70.0}},"
             "{'entity':{'id':0,'migratable':false},'time':1}],'communications':null}]}");
    put_json(folder, "a.1.json",
             "{'phases':[{'communications':["
             "{'type':'Broadcast','from':{'id':8589934593},'to':{'seq_id':1,'collection_id':8},"
             "'bytes':58151.0,'messages':2},"
             "{'from':{'seq_id':1,'collection_id':7},'to':{'id':1},'bytes':1},"
             "{'from':{'id':1},'to':{'id':1},'bytes':1},"
             "{'from':{'id':1},'to':{'id':99},'bytes':1},"
             "{'from':{'id':1},'to':{'id':1,'type':'node'},'bytes':1}],"
             "'tasks':[{'entity':{'seq_id':1,'collection_id':7},'time':1},"
             "{'entity':{'seq_id':1,'collection_id':8},'time':1},"
             "{'entity':{'id':0,'migratable':false},'time':1}],'id':0.0}]}");
    lb_case c = read_case(folder, 0);
    assert_int_equal(c.problem.object_count, 6);
    assert_int_equal(c.objects[1].bytes, 70);
    assert_near(c.objects[0].load, 1);
    assert_int_equal(c.problem.edge_count, 3);
    assert_int_equal(loose_edges, 2);
    assert_true(c.edges[0].from == 0 && c.edges[0].to == 4 && c.edges[0].bytes == 58151);
    assert_true(c.edges[1].from == 3 && c.edges[1].to == 1);
    lb_case_free(&c);
}

static void phases_may_be_skipped_or_repeated(void **) {
    const char *folder = scratch_folder();
    put_json(
        folder, "a.0.json",
        "{'metadata':{'phases':{'skipped':{'list':[9],'range':[]},"
        "'identical_to_previous':{'list':[],'range':[[4,6]]}}},"
        "'phases':[" PHASE(8, TASK(1, 4)) "," PHASE(1, TASK(1, 1)) "," PHASE(3, TASK(1, 2)) "]}");
    put_json(folder, "a.1.json",
             FILE_OF(PHASE(6, TASK(2, 10)) "," PHASE(9, TASK(2, 20)) "," PHASE(10, TASK(2, 30))));
    expect_total_load(folder, 6, 12);
    expect_total_load(folder, 9, 20);
    expect_total_load(put_json(folder, "a.2.json", FILE_OF(PHASE(6, ) "," PHASE(9, ))), 6, 12);
    expect_refusal(folder, 10, "a.0.json has no phase 10; the files have 2 in common, from 6 to 9");
}

static void text_as_editors_save_it(void **) {
    expect_total_load(
        put_json(scratch_folder(), "a.00.json",
                 "\xEF\xBB\xBF\r\n\t" FILE_OF("\r\n" PHASE(0, TASK(1, 25E-1))) "\r\n "),
        0, 2.5);
}

static void a_broken_file_gets_its_name_and_the_cause(void **) {
    const char *const cases[][2] = {
        {"", "a.0.json: is empty"},
        {"rank,time\n", "a.0.json: is neither"},
        {"{'phases':[\n{'id':0,", "a.0.json:2:8: string or '}' expected near end of file"},
        {"{'phases':[],'phases':[]}", "duplicate object key"},
        {"{'type':'LBSpec','phases':[]}", "\"type\" must be \"LBDatafile\", not \"LBSpec\""},
        {"{}", "a.0.json: \"phases\" is missing"},
        {"{'phases':{}}", "\"phases\" must be an array, not {}"},
        {FILE_OF("{'id':0}"), "a.0.json: phases[0]: \"tasks\" is missing"},
        {FILE_OF(PHASE(0, ) "," PHASE(0, )), "phase 0 occurs twice"},
        {FILE_OF(PHASE(0.5, )), "\"id\" must be a whole number"},
        {FILE_OF(PHASE(0, TASK(1, 1) "," TASK(2, -1))),
         "phases[0].tasks[1]: \"time\" must be a number from 0 to 1e+30, not -1"},
        {FILE_OF(PHASE(0, TASK(1, 1e308))), "\"time\" must be a number"},
        {FILE_OF(PHASE(0, TASK(1, 1) "," TASK(1, 1))), "task 1 of phase 0 is already in"},
        {ONE_TASK("'entity':{'id':1},'time':'1,5'"), "not \"1,5\""},
        {ONE_TASK("'entity':{'id':1}"), "\"time\" is missing"},
        {ONE_TASK("'entity':{},'time':1"), "\"entity\" has neither \"id\" nor \"seq_id\""},
        {ONE_TASK("'entity':{'id':1,'migratable':'no'},'time':1"), "must be true or false"},
        {ONE_TASK("'entity':{'id':1},'time':1,'node':1"), "ran on node 1, which has no file"},
        {FILE_OF("{'id':0,'tasks':[],'communications':[{'from':{'id':1}}]}"),
         "phases[0].communications[0]: \"to\" is missing"},
        {FILE_OF("{'id':0,'tasks':[],'user_defined':{'tern_capacity':0}}"), "no rank has any"},
        {"{'metadata':{'phases':{'skipped':{'range':[[1]]}}},'phases':[]}", "[first, last] pairs"},
    };
    const char *folder = scratch_folder();
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_refusal(put_json(folder, "a.0.json", cases[i][0]), 0, cases[i][1]);
}

static void a_broken_folder_gets_the_cause(void **) {
    const char *const cases[][2] = {
        {"a.2.json", "has no file for rank 1"},
        {"a.0.json.br", "are both for rank 0"},
        {"b.1.json", "more than one recording (a.0.json and b.1.json)"},
        {"a.99999999999999999999.json", "ranks go up to 16777215"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *folder = put_json(scratch_folder(), "a.0.json", FILE_OF(PHASE(0, )));
        expect_refusal(put_json(folder, cases[i][0], FILE_OF(PHASE(0, ))), 0, cases[i][1]);
    }
    const char *folder = scratch_folder();
    expect_refusal(folder, 0, "holds no files named STEM.RANK.json");
    expect_refusal(text_of("%s/absent", folder), 0, "No such file or directory");
    lb_dump_close(open_dump(folder, 0, 2));
    expect_refusal(folder, 0, "has no file for rank 1");
    lb_dump_close(open_dump(folder, 1, 3));
    expect_refusal(folder, 0, "data.1.json is from another run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back),
        cmocka_unit_test(what_is_written_has_the_schemas_types),
        cmocka_unit_test(the_file_is_whole_after_each_phase),
        cmocka_unit_test(a_failed_write_loses_only_its_phase),
        cmocka_unit_test(brotli_is_known_by_its_contents),
        cmocka_unit_test(ranks_come_from_names_metadata_and_nodes),
        cmocka_unit_test(edges_find_their_ends_in_any_file),
        cmocka_unit_test(phases_may_be_skipped_or_repeated),
        cmocka_unit_test(text_as_editors_save_it),
        cmocka_unit_test(a_broken_file_gets_its_name_and_the_cause),
        cmocka_unit_test(a_broken_folder_gets_the_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
