/* Prints the microseconds that the recorder takes for a tick. The arguments are those of bench/recorders.js. */
#include <samerun_record.h>
#include <time.h>

SAMERUN_RECORD_ONLY

static double xs[50];

static void state(samerun_out *out) {
    samerun_open_list(out, "entities");
    for (int id = 0; id < 50; id++) {
        samerun_open_record(out, NULL);
        samerun_put_int(out, "id", id), samerun_put_int(out, "hp", 100);
        samerun_put_float(out, "x", xs[id]), samerun_put_float(out, "y", id / 7.0);
        samerun_close(out);
    }
    samerun_close(out);
}

int main(int count, char **words) {
    if (count != 4) return 2;
    samerun_game game = {.name = "g", .state = state};
    samerun_recorder recorder = {.game = &game, .every = (uint32_t)atoi(words[2]), .recent = (uint32_t)atoi(words[3])};
    int ticks = atoi(words[1]);
    clock_t started = clock();
    for (int tick = 0; tick < ticks; tick++) {
        samerun_record_state(&recorder);
        samerun_put_int(samerun_record_input(&recorder, 0), "dx", tick / 8 % 3);
        xs[tick % 50] += tick / 8 % 3;
    }
    printf("%f\n", 1e6 * (double)(clock() - started) / CLOCKS_PER_SEC / ticks);
    return 0;
}
