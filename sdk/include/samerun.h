/* samerun.h: the contract between a C game and samerun. MIT licence.
 *
 * Write the hooks and export them, once in the program:
 *
 *     static int64_t total;
 *     static void init(samerun_fields setup) { total = samerun_get_int(setup, "seed") % 10; }
 *     static void step(samerun_fields input) { total += samerun_get_bool(input, "push"); }
 *     static void state(samerun_out *out) { samerun_put_int(out, "total", total); }
 *
 *     SAMERUN_EXPORT({.name = "counter", .init = init, .step = step, .state = state})
 *
 * That makes a library or a wasm module. With SAMERUN_PROGRAM defined, it makes a program that speaks
 * the line protocol instead.
 *
 * The header is C99 and C++20, and needs no C library on wasm32. Names that end in an underscore
 * are its own.
 */
#ifndef SAMERUN_H
#define SAMERUN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if __STDC_HOSTED__ || !defined(__wasm__)
#include <stdlib.h>
#endif

/* The declared fields of a setup or an input, or one nested value. They last until the hook returns. */
typedef struct { const uint8_t *at_; } samerun_fields;

/* UTF-8 with no zero at its end. */
typedef struct { const char *bytes; size_t length; } samerun_text;

typedef struct { uint8_t *bytes; size_t length, room; } samerun_buffer_;

enum { SAMERUN_MOST_DEPTH_ = 256, SAMERUN_REPLY_HEADER_ = 8 };

/* Where a hook writes a state, a save or a picture. */
typedef struct {
    samerun_buffer_ reply_;
    uint32_t status_;
    char message_[512];
    int depth_;
    bool keyed_[SAMERUN_MOST_DEPTH_ + 1];
} samerun_out;

/* A game keeps its own state, usually in static variables. `init` and `load` must set all of it. */
typedef struct {
    const char *name; /* as in samerun.toml */
    void (*init)(samerun_fields setup);
    void (*step)(samerun_fields input);
    void (*state)(samerun_out *out); /* puts the fields that must match */
    /* The rest are optional. */
    bool (*over)(void);
    void (*save)(samerun_out *out);                    /* calls samerun_write */
    bool (*load)(const uint8_t *saved, size_t length); /* false refuses the save */
    void (*render)(void);                              /* must not change the run */
    const char *(*invariant)(void);                    /* the broken rule, or NULL */
    void (*draw)(samerun_out *out);                    /* calls samerun_rect and its kin */
    void (*moves)(samerun_out *out, int player);       /* puts each legal move, with NULL for a name */
    void (*bot)(samerun_out *out, int player, uint32_t *random); /* puts one player's input fields */
    uint64_t (*checksum)(void);                           /* the one that the game's netcode sends */
    bool (*restore)(const uint8_t *saved, size_t length); /* a rollback, where that is not `load` */
    void (*record)(samerun_out *out);                     /* the game's own replay file; calls samerun_write */
    void (*import)(samerun_out *out, const uint8_t *raw, size_t length); /* puts `setup`, and `inputs` or `tape` */
} samerun_game;

enum {
    SAMERUN_NULL_, SAMERUN_FALSE_, SAMERUN_TRUE_, SAMERUN_I32_, SAMERUN_I64_, SAMERUN_U64_,
    SAMERUN_F64_, SAMERUN_BIG_, SAMERUN_TEXT_, SAMERUN_LIST_, SAMERUN_RECORD_, SAMERUN_MAP_,
    SAMERUN_END_
};
enum { SAMERUN_OK_, SAMERUN_ABSENT_, SAMERUN_FAILED_, SAMERUN_UNFIT_ };
enum {
    SAMERUN_GAMES_, SAMERUN_SELECT_, SAMERUN_INIT_, SAMERUN_PLAY_, SAMERUN_STATE_, SAMERUN_SAVE_,
    SAMERUN_LOAD_, SAMERUN_RENDER_, SAMERUN_INVARIANT_, SAMERUN_DRAW_, SAMERUN_LAST_PANIC_, SAMERUN_MOVES_,
    SAMERUN_BOT_, SAMERUN_CHECKSUM_ = 15, SAMERUN_RESTORE_, SAMERUN_RECORDING_, SAMERUN_IMPORT_
};

/* SAMERUN_EXPORT defines it, so that any file of the game may include this header. */
extern samerun_out samerun_out_;

/* ---- Bytes ---- */

static inline void samerun_reserve_(samerun_buffer_ *buffer, size_t more) {
    if (more <= buffer->room - buffer->length) return;
    if (more > SIZE_MAX / 4 - buffer->length) __builtin_trap();
    size_t room = 2 * (buffer->length + more);
#if __STDC_HOSTED__ || !defined(__wasm__)
    uint8_t *bytes = (uint8_t *)realloc(buffer->bytes, room);
    if (!bytes) abort();
#else
    size_t pages = room / 65536 + 1, first = __builtin_wasm_memory_grow(0, pages);
    if (first == SIZE_MAX) __builtin_trap();
    uint8_t *bytes = (uint8_t *)(first * 65536);
    for (size_t i = 0; i < buffer->length; i++) bytes[i] = buffer->bytes[i];
    room = pages * 65536;
#endif
    buffer->bytes = bytes;
    buffer->room = room;
}

static inline void samerun_append_(samerun_buffer_ *buffer, const void *bytes, size_t length) {
    samerun_reserve_(buffer, length);
    for (size_t i = 0; i < length; i++) buffer->bytes[buffer->length + i] = ((const uint8_t *)bytes)[i];
    buffer->length += length;
}

static inline void samerun_store_(uint8_t *at, uint64_t word, int width) {
    for (int i = 0; i < width; i++) at[i] = (uint8_t)(word >> 8 * i);
}

static inline uint64_t samerun_word_(const uint8_t *at, int width) {
    uint64_t word = 0;
    for (int i = 0; i < width; i++) word |= (uint64_t)at[i] << 8 * i;
    return word;
}

static inline void samerun_token_(samerun_buffer_ *buffer, int tag, uint64_t payload, int width) {
    samerun_reserve_(buffer, 9);
    buffer->bytes[buffer->length] = (uint8_t)tag;
    samerun_store_(buffer->bytes + buffer->length + 1, payload, width);
    buffer->length += 1 + (size_t)width;
}

static inline size_t samerun_length_(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

static inline void samerun_text_token_(samerun_buffer_ *buffer, const char *text, size_t length) {
    samerun_token_(buffer, SAMERUN_TEXT_, length, 4);
    samerun_append_(buffer, text, length);
}

static inline bool samerun_equals_(samerun_text text, const char *other) {
    for (size_t i = 0; i < text.length; i++)
        if (!other[i] || other[i] != text.bytes[i]) return false;
    return !other[text.length];
}

/* ---- Failing ---- */

/* Keeps the first refusal of a call. */
static inline void samerun_refuse_(uint32_t status, const char *before, const char *name, const char *after) {
    samerun_out *out = &samerun_out_;
    if (out->status_ != SAMERUN_OK_) return;
    const char *parts[] = {before, name, after};
    size_t length = 0;
    for (int i = 0; i < 3; i++)
        for (const char *c = parts[i]; *c && length + 1 < sizeof out->message_; c++) out->message_[length++] = *c;
    out->message_[length] = 0;
    out->status_ = status;
}

/* Ends the run as a crash with this message, once the hook has returned. */
static inline void samerun_fail(const char *message) { samerun_refuse_(SAMERUN_FAILED_, message, "", ""); }

/* ---- Reading a setup or an input ---- */

static inline samerun_text samerun_text_at_(const uint8_t *at) {
    samerun_text text = {(const char *)at + 5, (size_t)samerun_word_(at + 1, 4)};
    return text;
}

static inline const uint8_t *samerun_skip_(const uint8_t *at) {
    int depth = 0;
    do {
        int tag = *at++;
        if (tag == SAMERUN_END_) depth--;
        else if (tag >= SAMERUN_LIST_) depth++;
        else if (tag >= SAMERUN_BIG_) at += 4 + samerun_word_(at, 4);
        else if (tag >= SAMERUN_I32_) at += tag == SAMERUN_I32_ ? 4 : 8;
    } while (depth > 0);
    return at;
}

static inline const uint8_t *samerun_member_(samerun_fields fields, const char *name) {
    if (*fields.at_ != SAMERUN_RECORD_) return NULL;
    for (const uint8_t *key = fields.at_ + 1; *key != SAMERUN_END_; key = samerun_skip_(samerun_skip_(key)))
        if (samerun_equals_(samerun_text_at_(key), name)) return samerun_skip_(key);
    return NULL;
}

/* The value of a field whose tag is in a range, or NULL after a refusal. With no name, the value itself. */
static inline const uint8_t *samerun_find_(samerun_fields fields, const char *name, int first, int last, const char *otherwise) {
    const uint8_t *value = name ? samerun_member_(fields, name) : fields.at_;
    if (value && *value >= first && *value <= last) return value;
    if (value) samerun_refuse_(SAMERUN_UNFIT_, "the game reads the field `", name ? name : "(unnamed)", otherwise);
    else if (*fields.at_ == SAMERUN_LIST_)
        samerun_refuse_(SAMERUN_UNFIT_, "`players` or a list is declared, so read `", name, "` from samerun_player(input, n) or samerun_item(list, n)");
    else samerun_refuse_(SAMERUN_UNFIT_, "the game reads the field `", name, "`, which samerun.toml does not declare");
    return NULL;
}

static inline int64_t samerun_integer_at_(const uint8_t *at) {
    return *at == SAMERUN_I32_ ? (int32_t)samerun_word_(at + 1, 4) : (int64_t)samerun_word_(at + 1, 8);
}

static inline double samerun_float_at_(const uint8_t *at) {
    if (*at == SAMERUN_U64_) return (double)samerun_word_(at + 1, 8);
    if (*at != SAMERUN_F64_) return (double)samerun_integer_at_(at);
    union { uint64_t bits; double value; } number = {samerun_word_(at + 1, 8)};
    return number.value;
}

static inline bool samerun_get_bool(samerun_fields fields, const char *name) {
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_FALSE_, SAMERUN_TRUE_, "` as a bool, which it is not");
    return at && *at == SAMERUN_TRUE_;
}

static inline int64_t samerun_get_int(samerun_fields fields, const char *name) {
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_I32_, SAMERUN_U64_, "` as an integer, which it is not");
    return at ? samerun_integer_at_(at) : 0;
}

static inline uint64_t samerun_get_uint(samerun_fields fields, const char *name) {
    return (uint64_t)samerun_get_int(fields, name);
}

static inline double samerun_get_float(samerun_fields fields, const char *name) {
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_I32_, SAMERUN_F64_, "` as a number, which it is not");
    return at ? samerun_float_at_(at) : 0;
}

static inline samerun_text samerun_get_text(samerun_fields fields, const char *name) {
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_TEXT_, SAMERUN_TEXT_, "` as text, which it is not");
    samerun_text none = {"", 0};
    return at ? samerun_text_at_(at) : none;
}

/* Whether a text field, such as one of a list of choices, has this value. */
static inline bool samerun_is(samerun_fields fields, const char *name, const char *value) {
    return samerun_equals_(samerun_get_text(fields, name), value);
}

/* A nested field or a move. Read a value that has no name, such as a list's item, with NULL for one. */
static inline samerun_fields samerun_get(samerun_fields fields, const char *name) {
    static const uint8_t nothing[] = {SAMERUN_NULL_};
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_NULL_, SAMERUN_MAP_, "");
    samerun_fields found = {at ? at : nothing};
    return found;
}

/* Whether a move is not made, or an optional field is not there. */
static inline bool samerun_is_null(samerun_fields fields, const char *name) {
    return *samerun_get(fields, name).at_ == SAMERUN_NULL_;
}

/* Whether a record has a field, as a move or an untagged variant may. */
static inline bool samerun_has(samerun_fields fields, const char *name) { return samerun_member_(fields, name) != NULL; }

/* Whether a value is this variant, where no `tag` is declared. samerun_get(value, name) gives its fields. */
static inline bool samerun_is_variant(samerun_fields value, const char *name) {
    return *value.at_ == SAMERUN_TEXT_ ? samerun_is(value, NULL, name) : samerun_has(value, name);
}

static inline size_t samerun_count(samerun_fields list) {
    const uint8_t *at = samerun_find_(list, NULL, SAMERUN_LIST_, SAMERUN_LIST_, "` as a list, which it is not");
    size_t count = 0;
    for (at = at ? at + 1 : NULL; at && *at != SAMERUN_END_; at = samerun_skip_(at)) count++;
    return count;
}

static inline samerun_fields samerun_nth_(samerun_fields list, int64_t position, const char *otherwise) {
    static const uint8_t no_fields[] = {SAMERUN_RECORD_, SAMERUN_END_};
    samerun_fields found = {list.at_ + 1};
    bool listed = *list.at_ == SAMERUN_LIST_ && position >= 0;
    for (; listed && position > 0 && *found.at_ != SAMERUN_END_; position--) found.at_ = samerun_skip_(found.at_);
    if (listed && *found.at_ != SAMERUN_END_) return found;
    samerun_refuse_(SAMERUN_UNFIT_, otherwise, "", "");
    found.at_ = no_fields;
    return found;
}

/* A list's item, counted from 0. */
static inline samerun_fields samerun_item(samerun_fields list, size_t position) {
    return samerun_nth_(list, (int64_t)position, "the game reads an item that the list does not have");
}

/* One player's fields, counted from 0, where `players` is declared. */
static inline samerun_fields samerun_player(samerun_fields input, int player) {
    return samerun_nth_(input, player, "the game reads a player that `players` in samerun.toml does not declare");
}

/* Copies a `bytes` field, and gives its length. */
static inline size_t samerun_get_bytes(samerun_fields fields, const char *name, uint8_t *into, size_t room) {
    const uint8_t *at = samerun_find_(fields, name, SAMERUN_LIST_, SAMERUN_LIST_, "` as bytes, which it is not");
    size_t length = 0;
    if (!at) return 0;
    for (samerun_fields byte = {at + 1}; *byte.at_ != SAMERUN_END_; byte.at_ = samerun_skip_(byte.at_)) {
        if (length < room) into[length++] = (uint8_t)samerun_get_int(byte, NULL);
        else samerun_refuse_(SAMERUN_UNFIT_, "samerun_get_bytes is given less room than `max` in samerun.toml", "", "");
    }
    return length;
}

/* A number from 0 to below `end`, for a bot. */
static inline uint32_t samerun_random(uint32_t *random, uint32_t end) {
    uint32_t word = *random += 0x9e3779b9u;
    word = (word ^ word >> 16) * 0x85ebca6bu;
    word = (word ^ word >> 13) * 0xc2b2ae35u;
    return (uint32_t)((uint64_t)(word ^ word >> 16) * end >> 32);
}

/* ---- Writing a state. A value has a name, except in a list, where the name is NULL. ---- */

static inline void samerun_put_(samerun_out *out, const char *name, int tag, uint64_t payload, int width) {
    bool keyed = out->keyed_[out->depth_];
    if (keyed && name) samerun_text_token_(&out->reply_, name, samerun_length_(name));
    else if (keyed) samerun_refuse_(SAMERUN_UNFIT_, "a value outside a list has no name", "", "");
    else if (name) samerun_refuse_(SAMERUN_UNFIT_, "`", name, "` is put in a list, whose items take NULL for a name");
    samerun_token_(&out->reply_, tag, payload, width);
}

static inline void samerun_put_null(samerun_out *out, const char *name) {
    samerun_put_(out, name, SAMERUN_NULL_, 0, 0);
}

static inline void samerun_put_bool(samerun_out *out, const char *name, bool value) {
    samerun_put_(out, name, value ? SAMERUN_TRUE_ : SAMERUN_FALSE_, 0, 0);
}

static inline void samerun_put_int(samerun_out *out, const char *name, int64_t value) {
    if (value == (int32_t)value) samerun_put_(out, name, SAMERUN_I32_, (uint64_t)value, 4);
    else samerun_put_(out, name, SAMERUN_I64_, (uint64_t)value, 8);
}

static inline void samerun_put_uint(samerun_out *out, const char *name, uint64_t value) {
    samerun_put_(out, name, SAMERUN_U64_, value, 8);
}

static inline void samerun_put_float(samerun_out *out, const char *name, double value) {
    union { double value; uint64_t bits; } number = {value};
    samerun_put_(out, name, SAMERUN_F64_, number.bits, 8);
}

static inline void samerun_put_utf8(samerun_out *out, const char *name, const char *bytes, size_t length) {
    samerun_put_(out, name, SAMERUN_TEXT_, length, 4);
    samerun_append_(&out->reply_, bytes, length);
}

static inline void samerun_put_text(samerun_out *out, const char *name, const char *text) {
    if (text) samerun_put_utf8(out, name, text, samerun_length_(text));
    else samerun_put_null(out, name);
}

static inline void samerun_open_(samerun_out *out, const char *name, int tag) {
    samerun_put_(out, name, tag, 0, 0);
    if (out->depth_ < SAMERUN_MOST_DEPTH_) out->keyed_[++out->depth_] = tag != SAMERUN_LIST_;
    else samerun_refuse_(SAMERUN_UNFIT_, "the state is nested more than 256 deep", "", "");
}

/* Each of these lasts until its samerun_close. A map is a record whose names are data. */
static inline void samerun_open_list(samerun_out *out, const char *name) { samerun_open_(out, name, SAMERUN_LIST_); }
static inline void samerun_open_record(samerun_out *out, const char *name) { samerun_open_(out, name, SAMERUN_RECORD_); }
static inline void samerun_open_map(samerun_out *out, const char *name) { samerun_open_(out, name, SAMERUN_MAP_); }

static inline void samerun_close(samerun_out *out) {
    samerun_token_(&out->reply_, SAMERUN_END_, 0, 0);
    if (out->depth_ > 1) out->depth_--;
    else samerun_refuse_(SAMERUN_UNFIT_, "samerun_close is called with nothing open", "", "");
}

/* ---- Writing a save ---- */

static inline void samerun_write(samerun_out *out, const void *bytes, size_t length) {
    samerun_append_(&out->reply_, bytes, length);
}

/* ---- Drawing, in the game's own units, with y growing downwards and CSS colours ---- */

static inline void samerun_shape_(samerun_out *out, const char *kind, double x, double y, const char *color) {
    samerun_open_record(out, NULL);
    samerun_put_text(out, "kind", kind);
    samerun_put_float(out, "x", x);
    samerun_put_float(out, "y", y);
    samerun_put_text(out, "color", color);
}

static inline void samerun_rect(samerun_out *out, double x, double y, double w, double h, const char *color) {
    samerun_shape_(out, "rect", x, y, color);
    samerun_put_float(out, "w", w);
    samerun_put_float(out, "h", h);
    samerun_close(out);
}

static inline void samerun_circle(samerun_out *out, double x, double y, double r, const char *color) {
    samerun_shape_(out, "circle", x, y, color);
    samerun_put_float(out, "r", r);
    samerun_close(out);
}

static inline void samerun_line(samerun_out *out, double x, double y, double x2, double y2, const char *color) {
    samerun_shape_(out, "line", x, y, color);
    samerun_put_float(out, "x2", x2);
    samerun_put_float(out, "y2", y2);
    samerun_close(out);
}

static inline void samerun_label(samerun_out *out, double x, double y, double size, const char *text, const char *color) {
    samerun_shape_(out, "text", x, y, color);
    samerun_put_float(out, "size", size);
    samerun_put_text(out, "text", text);
    samerun_close(out);
}

/* ---- The ABI, which docs/abi.md defines ---- */

typedef struct {
    const samerun_game *games, *selected;
    size_t count;
    samerun_buffer_ argument;
} samerun_session_;

static inline void samerun_begin_(samerun_out *out, int tag) {
    out->depth_ = 0;
    samerun_open_(out, NULL, tag);
}

static inline void samerun_end_(samerun_out *out) {
    if (out->depth_ > 1) samerun_refuse_(SAMERUN_UNFIT_, "a list, record or map lacks its samerun_close", "", "");
    samerun_token_(&out->reply_, SAMERUN_END_, 0, 0);
}

/* Writes whether the game is over, and gives that. */
static inline bool samerun_write_over_(const samerun_game *game, samerun_out *out) {
    uint8_t over = game->over && game->over();
    samerun_write(out, &over, 1);
    return over;
}

static inline uint32_t samerun_play_(const samerun_game *game, const uint8_t *tape) {
    uint32_t played = 0;
    while (*tape != SAMERUN_END_) {
        samerun_fields input = {samerun_skip_(tape)};
        for (int64_t ticks = samerun_integer_at_(tape); ticks > 0; ticks--, played++) {
            if (samerun_out_.status_ != SAMERUN_OK_ || (game->over && game->over())) return played;
            game->step(input);
        }
        tape = samerun_skip_(input.at_);
    }
    return played;
}

/* False if there is no such game, hook or operation. */
static inline bool samerun_perform_(samerun_session_ *session, uint32_t operation, samerun_out *out) {
    const samerun_game *game = session->selected;
    const samerun_buffer_ *argument = &session->argument;
    if (operation == SAMERUN_GAMES_) {
        samerun_token_(&out->reply_, SAMERUN_LIST_, 0, 0);
        for (game = session->games; game < session->games + session->count; game++)
            if (game->name) samerun_text_token_(&out->reply_, game->name, samerun_length_(game->name));
        samerun_token_(&out->reply_, SAMERUN_END_, 0, 0);
    } else if (operation == SAMERUN_SELECT_) {
        samerun_text name = {(const char *)argument->bytes, argument->length};
        session->selected = NULL;
        for (game = session->games; game < session->games + session->count; game++)
            if (game->name && samerun_equals_(name, game->name)) session->selected = game;
        return session->selected != NULL;
    } else if (!game) {
        return false;
    } else if (!game->init || !game->step || !game->state) {
        samerun_refuse_(SAMERUN_UNFIT_, "SAMERUN_EXPORT gives `", game->name, "` no .init, .step or .state; it needs all three");
    } else if (operation == SAMERUN_INIT_) {
        samerun_fields setup = {argument->bytes};
        game->init(setup);
    } else if (operation == SAMERUN_PLAY_) {
        uint8_t played[4];
        samerun_store_(played, samerun_play_(game, argument->bytes), 4);
        samerun_write(out, played, 4);
    } else if (operation == SAMERUN_STATE_) {
        samerun_write_over_(game, out);
        samerun_begin_(out, SAMERUN_RECORD_);
        game->state(out);
        samerun_end_(out);
    } else if (operation == SAMERUN_SAVE_ && game->save) {
        game->save(out);
    } else if (operation == SAMERUN_LOAD_ && game->load) {
        if (!game->load(argument->bytes, argument->length)) samerun_fail("`load` refused the game's own save");
    } else if (operation == SAMERUN_RESTORE_ && game->restore) {
        if (!game->restore(argument->bytes, argument->length)) samerun_fail("`restore` refused the game's own save");
    } else if (operation == SAMERUN_CHECKSUM_ && game->checksum) {
        samerun_token_(&out->reply_, SAMERUN_U64_, game->checksum(), 8);
    } else if (operation == SAMERUN_RECORDING_ && game->record) {
        game->record(out);
    } else if (operation == SAMERUN_IMPORT_ && game->import) {
        samerun_begin_(out, SAMERUN_RECORD_);
        game->import(out, argument->bytes, argument->length);
        samerun_end_(out);
    } else if (operation == SAMERUN_RENDER_ && game->render) {
        game->render();
    } else if (operation == SAMERUN_INVARIANT_ && game->invariant) {
        const char *broken = game->invariant();
        if (broken) samerun_fail(broken);
    } else if (operation == SAMERUN_DRAW_ && game->draw) {
        samerun_begin_(out, SAMERUN_LIST_);
        game->draw(out);
        samerun_end_(out);
    } else if (operation == SAMERUN_MOVES_ && game->moves) {
        bool over = samerun_write_over_(game, out);
        samerun_begin_(out, SAMERUN_LIST_);
        if (!over) game->moves(out, (int)samerun_word_(argument->bytes, 4));
        samerun_end_(out);
    } else if (operation == SAMERUN_BOT_ && game->bot) {
        uint32_t random = (uint32_t)samerun_word_(argument->bytes + 4, 4);
        bool over = samerun_write_over_(game, out);
        samerun_begin_(out, SAMERUN_RECORD_);
        if (!over) game->bot(out, (int)samerun_word_(argument->bytes, 4), &random);
        samerun_end_(out);
    } else {
        return false;
    }
    return true;
}

static inline uint8_t *samerun_argument_(samerun_session_ *session, uint32_t length) {
    session->argument.length = 0;
    samerun_reserve_(&session->argument, length ? length : 1);
    session->argument.length = length;
    return session->argument.bytes;
}

static inline const uint8_t *samerun_call_(samerun_session_ *session, uint32_t operation) {
    samerun_out *out = &samerun_out_;
    samerun_buffer_ *reply = &out->reply_;
    out->status_ = SAMERUN_OK_;
    reply->length = 0;
    samerun_reserve_(reply, SAMERUN_REPLY_HEADER_);
    reply->length = SAMERUN_REPLY_HEADER_;
    if (!samerun_perform_(session, operation, out)) samerun_refuse_(SAMERUN_ABSENT_, "", "", "");
    if (out->status_ != SAMERUN_OK_) {
        reply->length = SAMERUN_REPLY_HEADER_;
        samerun_append_(reply, out->message_, samerun_length_(out->message_));
    }
    samerun_store_(reply->bytes, out->status_, 4);
    samerun_store_(reply->bytes + 4, reply->length - SAMERUN_REPLY_HEADER_, 4);
    return reply->bytes;
}

#ifndef SAMERUN_PROGRAM

#ifdef __cplusplus
#define SAMERUN_LINKAGE_ extern "C"
#else
#define SAMERUN_LINKAGE_ extern
#endif
#ifdef __wasm__
#define SAMERUN_VISIBLE_(name) __attribute__((export_name(#name)))
#elif defined(_WIN32)
#define SAMERUN_VISIBLE_(name) __declspec(dllexport)
#else
#define SAMERUN_VISIBLE_(name) __attribute__((visibility("default")))
#endif
#define SAMERUN_FUNCTION_(result, name, parameters)                \
    SAMERUN_LINKAGE_ SAMERUN_VISIBLE_(name) result name parameters; \
    result name parameters

#define SAMERUN_ENTRY_(session)                                                                            \
    SAMERUN_FUNCTION_(uint32_t, samerun_abi, (void)) { return 1; }                                          \
    SAMERUN_FUNCTION_(uint8_t *, samerun_argument, (uint32_t length)) { return samerun_argument_(session, length); } \
    SAMERUN_FUNCTION_(const uint8_t *, samerun_call, (uint32_t operation)) { return samerun_call_(session, operation); }

#endif

/* Exports one samerun_game or several, each in braces. Use it once in a program. */
#define SAMERUN_EXPORT(...)                                                                  \
    samerun_out samerun_out_;                                                                \
    static const samerun_game samerun_games_[] = {__VA_ARGS__};                              \
    static samerun_session_ samerun_current_ = {                                             \
        samerun_games_, NULL, sizeof samerun_games_ / sizeof *samerun_games_, {NULL, 0, 0}}; \
    SAMERUN_ENTRY_(&samerun_current_)

#endif

#if (defined SAMERUN_PROGRAM || defined SAMERUN_RECORD_H) && !defined SAMERUN_JSON_H_
#define SAMERUN_JSON_H_

/* ---- Values as the JSON of docs/protocol.md ---- */

#include <stdio.h>
#include <string.h>

static inline uint8_t samerun_hex_byte_(const char *digits) {
    char pair[] = {digits[0], digits[1], 0};
    return (uint8_t)strtoul(pair, NULL, 16);
}

/* Reads from after a string's opening quote. samerun escapes only ASCII characters. */
static inline const char *samerun_read_string_(const char *json, samerun_buffer_ *into) {
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    samerun_token_(into, SAMERUN_TEXT_, 0, 4);
    size_t start = into->length;
    for (; *json && *json != '"'; json++) {
        char c = *json;
        if (c == '\\' && json[1]) {
            c = *++json;
            if (c == 'u') c = (char)samerun_hex_byte_(json + 3), json += 4;
            else if (strchr(letters, c)) c = controls[strchr(letters, c) - letters];
        }
        samerun_append_(into, &c, 1);
    }
    samerun_store_(into->bytes + start - 4, into->length - start, 4);
    return json + (*json != 0);
}

/* Reads JSON as samerun writes it, and no other. */
static inline void samerun_read_json_(const char *json, samerun_buffer_ *into) {
    static const char wide[] = "{\"$int\":\"";
    while (*json) {
        if (strncmp(json, wide, sizeof wide - 1) == 0) {
            samerun_token_(into, SAMERUN_U64_, strtoull(json + sizeof wide - 1, NULL, 10), 8);
            json += strcspn(json, "}") + 1;
        } else if (*json == '"') {
            json = samerun_read_string_(json + 1, into);
        } else if (strchr("{[]}", *json)) {
            samerun_token_(into, *json == '{' ? SAMERUN_RECORD_ : *json == '[' ? SAMERUN_LIST_ : SAMERUN_END_, 0, 0);
            json++;
        } else if (strchr(",:", *json)) {
            json++;
        } else {
            size_t length = strcspn(json, ",]}");
            union { double value; uint64_t bits; } number = {strtod(json, NULL)};
            if (strchr("tfn", *json)) samerun_token_(into, *json == 't' ? SAMERUN_TRUE_ : *json == 'f' ? SAMERUN_FALSE_ : SAMERUN_NULL_, 0, 0);
            else if (strspn(json, "-0123456789") < length) samerun_token_(into, SAMERUN_F64_, number.bits, 8);
            else samerun_token_(into, SAMERUN_I64_, (uint64_t)strtoll(json, NULL, 10), 8);
            json += length;
        }
    }
}

static inline void samerun_add_(samerun_buffer_ *json, const char *text) { samerun_append_(json, text, strlen(text)); }

static inline void samerun_add_word_(samerun_buffer_ *json, const char *format, unsigned long long word) {
    char digits[48];
    snprintf(digits, sizeof digits, format, word);
    samerun_add_(json, digits);
}

static inline void samerun_add_string_(samerun_buffer_ *json, samerun_text text) {
    samerun_add_(json, "\"");
    for (size_t i = 0; i < text.length; i++) {
        uint8_t c = (uint8_t)text.bytes[i];
        if (c < ' ' || c == '"' || c == '\\') samerun_add_word_(json, "\\u%04llx", c);
        else samerun_append_(json, &c, 1);
    }
    samerun_add_(json, "\"");
}

static inline void samerun_add_float_(samerun_buffer_ *json, const uint8_t *at) {
    /* By its bits, since -ffast-math assumes that every number is finite. */
    uint64_t bits = samerun_word_(at + 1, 8);
    char digits[48];
    if ((bits >> 52 & 0x7ff) == 0x7ff) {
        snprintf(digits, sizeof digits, "{\"$float\":\"%s\"}", bits << 12 ? "NaN" : bits >> 63 ? "-Infinity" : "Infinity");
    } else {
        snprintf(digits, sizeof digits, "%.16e", samerun_float_at_(at));
        digits[1 + (*digits == '-')] = '.'; /* The game's locale may have a comma. */
    }
    samerun_add_(json, digits);
}

/* Adds one value, and gives what follows it. A case has no tagged objects, and has a wide integer as text. */
static inline const uint8_t *samerun_add_value_(samerun_buffer_ *json, const uint8_t *at, bool is_of_case) {
    int tag = *at;
    if (tag >= SAMERUN_LIST_) {
        /* A first key that starts with a dollar could be taken for one of the protocol's own. */
        bool wrapped = !is_of_case && (tag == SAMERUN_MAP_ || (tag == SAMERUN_RECORD_ && at[1] != SAMERUN_END_ && at[6] == '$'));
        samerun_add_(json, wrapped ? "{\"$map\":{" : tag == SAMERUN_LIST_ ? "[" : "{");
        at++;
        for (size_t count = 0; *at != SAMERUN_END_; count++) {
            if (count) samerun_add_(json, tag != SAMERUN_LIST_ && count % 2 ? ":" : ",");
            at = samerun_add_value_(json, at, is_of_case);
        }
        samerun_add_(json, wrapped ? "}}" : tag == SAMERUN_LIST_ ? "]" : "}");
        return at + 1;
    } else if (tag == SAMERUN_TEXT_) {
        samerun_add_string_(json, samerun_text_at_(at));
    } else if (tag == SAMERUN_F64_) {
        samerun_add_float_(json, at);
    } else if (tag == SAMERUN_U64_) {
        uint64_t word = samerun_word_(at + 1, 8);
        samerun_add_word_(json, is_of_case && word >> 53 ? "\"%llu\"" : "%llu", word);
    } else if (tag >= SAMERUN_I32_) {
        int64_t number = samerun_integer_at_(at);
        samerun_add_word_(json, number < 0 ? "-%llu" : "%llu", number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
    } else {
        samerun_add_(json, tag == SAMERUN_NULL_ ? "null" : tag == SAMERUN_TRUE_ ? "true" : "false");
    }
    return samerun_skip_(at);
}

/* Reads a line without its ending, and with a zero after it. False at the end of the file. */
static inline bool samerun_read_line_(FILE *file, samerun_buffer_ *line) {
    int c;
    for (line->length = 0; (c = getc(file)) != EOF && c != '\n';)
        if (c != '\r') samerun_token_(line, c, 0, 0);
    samerun_token_(line, 0, 0, 0);
    return c != EOF || line->length > 1;
}

#endif

#if defined SAMERUN_PROGRAM && !defined SAMERUN_PROGRAM_H_
#define SAMERUN_PROGRAM_H_

/* ---- The line protocol, which docs/protocol.md defines, as a translation to the ABI ---- */

/* Makes the argument that the ABI takes. A save or a replay file travels as a string of hex digits. */
static inline void samerun_read_argument_(uint32_t operation, const char *json, samerun_buffer_ *into) {
    if (operation == SAMERUN_PLAY_) samerun_token_(into, SAMERUN_I32_, 1, 4);
    if (operation == SAMERUN_LOAD_ || operation == SAMERUN_RESTORE_ || operation == SAMERUN_IMPORT_) {
        for (json++; json[0] && json[1]; json += 2) samerun_token_(into, samerun_hex_byte_(json), 0, 0);
    } else {
        samerun_read_json_(json, into);
    }
    if (operation == SAMERUN_PLAY_) samerun_token_(into, SAMERUN_END_, 0, 0);
    if (operation == SAMERUN_SELECT_) {
        samerun_fields hello = {into->bytes};
        samerun_text name = samerun_get_text(hello, "game");
        memmove(into->bytes, name.bytes, name.length);
        into->length = name.length;
    } else if (operation == SAMERUN_MOVES_ || operation == SAMERUN_BOT_) {
        samerun_fields asked = {into->bytes};
        uint64_t words = samerun_get_uint(asked, "player");
        if (operation == SAMERUN_BOT_) words |= samerun_get_uint(asked, "seed") << 32;
        samerun_store_(into->bytes, words, 8);
        into->length = 8;
    }
}

static inline void samerun_add_reply_(samerun_buffer_ *json, uint32_t operation, const uint8_t *reply) {
    const uint8_t *body = reply + SAMERUN_REPLY_HEADER_;
    samerun_text whole = {(const char *)body, (size_t)samerun_word_(reply + 4, 4)};
    if (*reply == SAMERUN_ABSENT_) {
        samerun_add_(json, operation == SAMERUN_SELECT_ ? "unfit \"SAMERUN_EXPORT names no such game\"" : "absent");
    } else if (*reply != SAMERUN_OK_) {
        samerun_add_(json, *reply == SAMERUN_FAILED_ ? "failed " : "unfit ");
        samerun_add_string_(json, whole);
    } else if (operation == SAMERUN_SELECT_) {
        samerun_add_(json, "ok {\"protocol\":1,\"version\":\"C, " __VERSION__ "\",\"hooks\":[\"checksum\",\"restore\",\"record\",\"import\"]}");
    } else if (operation == SAMERUN_STATE_ || operation == SAMERUN_MOVES_ || operation == SAMERUN_BOT_) {
        samerun_add_(json, *body ? "over " : "ok ");
        samerun_add_value_(json, body + 1, false);
    } else if (operation == SAMERUN_DRAW_ || operation == SAMERUN_CHECKSUM_ || operation == SAMERUN_IMPORT_) {
        samerun_add_(json, "ok ");
        samerun_add_value_(json, body, false);
    } else if (operation == SAMERUN_SAVE_ || operation == SAMERUN_RECORDING_) {
        samerun_add_(json, "ok \"");
        for (size_t i = 0; i < whole.length; i++) samerun_add_word_(json, "%02llx", body[i]);
        samerun_add_(json, "\"");
    } else {
        samerun_add_(json, operation == SAMERUN_PLAY_ && !*body ? "over" : "ok");
    }
}

/* `reset` is absent, as only a new process has fresh statics. */
static inline int samerun_serve_(samerun_session_ *session) {
    static const char *const words[] = {"hello", "init", "step", "state", "save", "load", "render", "invariant", "draw",
                                        "", "moves", "bot", "", "", "checksum", "restore", "record", "import"};
    samerun_buffer_ line = {NULL, 0, 0};
    while (samerun_read_line_(stdin, &line)) {
        samerun_text word = {(const char *)line.bytes, strcspn((const char *)line.bytes, " ")};
        uint32_t operation = SAMERUN_SELECT_;
        while (operation <= SAMERUN_IMPORT_ && !samerun_equals_(word, words[operation - SAMERUN_SELECT_])) operation++;
        samerun_argument_(session, 0);
        if (operation <= SAMERUN_IMPORT_ && word.bytes[word.length])
            samerun_read_argument_(operation, word.bytes + word.length + 1, &session->argument);
        line.length = 0;
        samerun_add_(&line, "@samerun ");
        samerun_add_reply_(&line, operation, samerun_call_(session, operation));
        samerun_add_(&line, "\n");
        fwrite(line.bytes, 1, line.length, stdout);
        fflush(stdout);
    }
    free(line.bytes);
    return 0;
}

#define SAMERUN_ENTRY_(session) int main(void) { return samerun_serve_(session); }

#endif
