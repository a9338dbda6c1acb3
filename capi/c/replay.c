// Usage: replay RULES MATCH
//
// Plays a match from C, checks every tick's checksum, and times the step. A line of MATCH is a
// tick: each seat's stick, aim and trigger, then the checksum that they lead to.
#include <inttypes.h>
#include <time.h>

#include "check.h"

enum { MAX_TICKS = 1 << 16, TIMED_TICKS = 1000000 };

static CaromInput inputs[MAX_TICKS][2];

static CaromWorld *start_match(const char *rules_path) {
    static char text[1 << 16];
    FILE *file = fopen(rules_path, "rb");
    CHECK(file && fread(text, 1, sizeof text - 1, file) < sizeof text - 1);
    fclose(file);

    CaromRules *rules;
    CaromWorld *world;
    OK(carom_rules_from_toml(text, &rules));
    OK(carom_world_new(rules, &world));
    carom_rules_free(rules);
    return world;
}

static int read_input(FILE *file, CaromInput *input) {
    return fscanf(file, "%" SCNd8 "%" SCNd8 "%" SCNd8 "%" SCNd8 "%" SCNu8, &input->stick[0],
                  &input->stick[1], &input->aim[0], &input->aim[1], &input->fire) == 5;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    CaromWorld *world = start_match(argv[1]), *start = start_match(argv[1]);
    FILE *match = fopen(argv[2], "r");
    CHECK(match);

    int ticks = 0;
    uint64_t checksum = 0, expected;
    for (; ticks < MAX_TICKS && read_input(match, &inputs[ticks][0]); ticks++) {
        CHECK(read_input(match, &inputs[ticks][1]) && fscanf(match, "%" SCNx64, &expected) == 1);
        OK(carom_world_step(world, &inputs[ticks][0], &inputs[ticks][1]));
        OK(carom_world_checksum(world, &checksum));
        CHECK(checksum == expected);
    }
    CHECK(ticks > 0 && feof(match));
    fclose(match);

    int timed = 0;
    clock_t began = clock();
    for (; timed < TIMED_TICKS; timed += ticks) {
        OK(carom_world_copy(world, start));
        for (int tick = 0; tick < ticks; tick++) {
            OK(carom_world_step(world, &inputs[tick][0], &inputs[tick][1]));
        }
    }
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    printf("C: %d ticks to %016" PRIx64 ", %.0f ns a step\n", ticks, checksum, seconds * 1e9 / timed);

    carom_world_free(world);
    carom_world_free(start);
    return EXIT_SUCCESS;
}
