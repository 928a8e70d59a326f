// A player collects coins on a small board. Replace the rules with calls into your own game.
// samerun supplies the header, and keeps a copy to read in .samerun/include/.
#include <samerun.h>

enum { SIDE = 8, WINNING_SCORE = 10 };

typedef struct { int32_t x, y; } Cell;
typedef struct { uint32_t random; Cell player, coin; int32_t score; } Game;

static Game game;

static Cell random_cell(void) {
    game.random = game.random * 1664525u + 1013904223u;
    return (Cell){(game.random >> 16) % SIDE, (game.random >> 24) % SIDE};
}

static int32_t on_board(int64_t place) { return place < 0 ? 0 : place >= SIDE ? SIDE - 1 : (int32_t)place; }

static void init(samerun_fields setup) {
    game = (Game){.random = (uint32_t)samerun_get_uint(setup, "seed")};
    game.coin = random_cell();
}

static void step(samerun_fields input) {
    int speed = samerun_get_bool(input, "dash") ? 2 : 1;
    game.player.x = on_board(game.player.x + samerun_get_int(input, "dx") * speed);
    game.player.y = on_board(game.player.y + samerun_get_int(input, "dy") * speed);
    if (game.player.x == game.coin.x && game.player.y == game.coin.y) {
        game.score += 1;
        game.coin = random_cell();
    }
}

static void put_cell(samerun_out *out, const char *name, Cell cell) {
    samerun_open_record(out, name);
    samerun_put_int(out, "x", cell.x);
    samerun_put_int(out, "y", cell.y);
    samerun_close(out);
}

// What must match on every runtime.
static void state(samerun_out *out) {
    samerun_put_uint(out, "random", game.random);
    put_cell(out, "player", game.player);
    put_cell(out, "coin", game.coin);
    samerun_put_int(out, "score", game.score);
}

// The hooks below are optional.

static bool over(void) { return game.score >= WINNING_SCORE; }

static void save(samerun_out *out) { samerun_write(out, &game, sizeof game); }

static bool load(const uint8_t *saved, size_t length) {
    if (length != sizeof game) return false;
    for (size_t i = 0; i < length; i++) ((uint8_t *)&game)[i] = saved[i];
    return true;
}

static const char *invariant(void) {
    bool inside = game.player.x == on_board(game.player.x) && game.player.y == on_board(game.player.y);
    return inside ? NULL : "the player left the board";
}

static void draw(samerun_out *out) {
    samerun_rect(out, 0, 0, SIDE, SIDE, "#223");
    samerun_circle(out, game.coin.x + 0.5, game.coin.y + 0.5, 0.3, "gold");
    samerun_rect(out, game.player.x, game.player.y, 1, 1, "skyblue");
}

SAMERUN_EXPORT({.name = "coins", .init = init, .step = step, .state = state, .over = over,
                .save = save, .load = load, .invariant = invariant, .draw = draw})
