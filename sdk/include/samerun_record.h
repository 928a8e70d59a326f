/* samerun_record.h: records a C game's run on a player's machine, and traces it on any machine. MIT licence.
 *
 *     samerun_recorder recorder = {.game = &my_game, .version = 1, .every = 60, .recent = 120};
 *     samerun_put_uint(samerun_record_setup(&recorder), "seed", seed);
 *     samerun_record_state(&recorder);                                   after `init`
 *
 *     samerun_put_int(samerun_record_input(&recorder, 0), "dx", dx);     for each player
 *     samerun_record_state(&recorder);                                   after each step
 *
 *     samerun_write_receipt(&recorder, file, "1200");
 *     samerun_write_log(&recorder, other_file);
 *     samerun_record_free(&recorder);
 *
 * A program with no SAMERUN_EXPORT has SAMERUN_RECORD_ONLY once in its place.
 */
#ifndef SAMERUN_RECORD_H
#define SAMERUN_RECORD_H

#include "samerun.h"

#define SAMERUN_RECORD_ONLY samerun_out samerun_out_;

/* ---- The digest and the hashes of fields, which docs/abi.md defines ---- */

enum { SAMERUN_MOST_PATHS_ = 32, SAMERUN_MOST_PLAYERS_ = 64, SAMERUN_FIELD_DEPTH_ = 4, SAMERUN_LONGEST_FIELD_ = 256 };

typedef struct { uint32_t low, high; } samerun_hash_;

/* The paths that lead to a value or below it. Each is its next step: encoded text, null for any, or an end. */
typedef struct { const uint8_t *steps[SAMERUN_MOST_PATHS_]; int count; } samerun_paths_;

typedef struct { samerun_paths_ ignored, unordered; bool signed_zero; } samerun_rules_;

static inline samerun_hash_ samerun_start_(void) {
    samerun_hash_ start = {0x243f6a88u, 0x85a308d3u};
    return start;
}

static inline samerun_hash_ samerun_absorb_(samerun_hash_ hash, uint32_t low, uint32_t high) {
    uint32_t a = (hash.low ^ low) * 0x9e3779b1u;
    a ^= a >> 15;
    hash.high = ((hash.high ^ high) + a) * 0x85ebca77u;
    hash.high ^= hash.high >> 13;
    a = (a + hash.high) * 0xc2b2ae3du;
    hash.low = a ^ a >> 16;
    return hash;
}

static inline samerun_hash_ samerun_mark_(samerun_hash_ hash, uint32_t kind, size_t payload) {
    return samerun_absorb_(hash, (uint32_t)payload, 0xfff90000u | kind);
}

static inline samerun_hash_ samerun_spread_(samerun_hash_ hash) { return samerun_absorb_(samerun_absorb_(hash, 0, 0), 0, 0); }

static inline samerun_hash_ samerun_absorb_text_(samerun_hash_ hash, uint32_t kind, samerun_text text) {
    hash = samerun_mark_(hash, kind, text.length);
    for (size_t at = 0; at < text.length; at += 8) {
        uint64_t word = samerun_word_((const uint8_t *)text.bytes + at, text.length - at < 8 ? (int)(text.length - at) : 8);
        hash = samerun_absorb_(hash, (uint32_t)word, (uint32_t)(word >> 32));
    }
    return hash;
}

static inline samerun_hash_ samerun_absorb_number_(samerun_hash_ hash, const uint8_t *at, bool signed_zero) {
    union { double value; uint64_t bits; } number = {samerun_float_at_(at)};
    if (*at != SAMERUN_F64_) {
        bool is_negative = *at != SAMERUN_U64_ && samerun_integer_at_(at) < 0;
        uint64_t size = is_negative ? 0 - (uint64_t)samerun_integer_at_(at) : (uint64_t)samerun_integer_at_(at), odd = size;
        while (odd >> 53 && odd % 2 == 0) odd /= 2;
        if (odd >> 53) {
            char digits[24];
            samerun_text text = {digits, (size_t)snprintf(digits, sizeof digits, is_negative ? "-%llu" : "%llu", (unsigned long long)size)};
            return samerun_absorb_text_(hash, 3, text);
        }
    } else if (number.bits << 1 > 0xffeull << 52) {
        number.bits = 0x7ff8ull << 48;
    } else if (number.bits << 1 == 0 && !signed_zero) {
        number.bits = 0;
    }
    return samerun_absorb_(hash, (uint32_t)number.bits, (uint32_t)(number.bits >> 32));
}

static inline bool samerun_ends_here_(const samerun_paths_ *paths) {
    for (int i = 0; i < paths->count; i++)
        if (*paths->steps[i] == SAMERUN_END_) return true;
    return false;
}

/* `key` is NULL for an item of a list. */
static inline void samerun_follow_(const samerun_paths_ *paths, const uint8_t *key, size_t index, samerun_paths_ *below) {
    char digits[24];
    samerun_text step = {digits, 0};
    if (key) step = samerun_text_at_(key);
    else if (paths->count) step.length = (size_t)snprintf(digits, sizeof digits, "%llu", (unsigned long long)index);
    below->count = 0;
    for (int i = 0; i < paths->count; i++) {
        const uint8_t *own = paths->steps[i];
        bool is_named = *own == SAMERUN_TEXT_ && samerun_text_at_(own).length == step.length && !memcmp(own + 5, step.bytes, step.length);
        if (is_named || *own == SAMERUN_NULL_) below->steps[below->count++] = samerun_skip_(own);
    }
}

/* Steps into the next item or entry of a container, and gives its value. */
static inline const uint8_t *samerun_enter_(const uint8_t *at, bool is_list, size_t index, const samerun_rules_ *rules, samerun_rules_ *below) {
    samerun_follow_(&rules->ignored, is_list ? NULL : at, index, &below->ignored);
    samerun_follow_(&rules->unordered, is_list ? NULL : at, index, &below->unordered);
    below->signed_zero = rules->signed_zero;
    return is_list ? at : samerun_skip_(at);
}

static inline samerun_hash_ samerun_absorb_value_(samerun_hash_ hash, const uint8_t *at, const samerun_rules_ *rules) {
    if (*at == SAMERUN_NULL_ || samerun_ends_here_(&rules->ignored)) return samerun_mark_(hash, 0, 0);
    if (*at <= SAMERUN_TRUE_) return samerun_mark_(hash, 1, *at == SAMERUN_TRUE_);
    if (*at <= SAMERUN_F64_) return samerun_absorb_number_(hash, at, rules->signed_zero);
    if (*at == SAMERUN_TEXT_) return samerun_absorb_text_(hash, 2, samerun_text_at_(at));
    bool is_list = *at++ == SAMERUN_LIST_, is_ordered = is_list && !samerun_ends_here_(&rules->unordered);
    samerun_hash_ sum = {0, 0};
    size_t count = 0;
    if (is_ordered) hash = samerun_mark_(hash, 4, 0);
    while (*at != SAMERUN_END_) {
        samerun_rules_ below;
        const uint8_t *value = samerun_enter_(at, is_list, count, rules, &below);
        bool counts = is_list || (*value != SAMERUN_NULL_ && !samerun_ends_here_(&below.ignored));
        if (is_ordered) {
            hash = samerun_absorb_value_(hash, value, &below);
        } else if (counts) {
            samerun_hash_ start = is_list ? samerun_start_() : samerun_absorb_text_(samerun_start_(), 2, samerun_text_at_(at));
            samerun_hash_ member = samerun_spread_(samerun_absorb_value_(start, value, &below));
            sum.low += member.low, sum.high += member.high;
        }
        count += counts;
        at = samerun_skip_(value);
    }
    return is_ordered ? samerun_mark_(hash, 5, count) : samerun_absorb_(samerun_mark_(hash, is_list ? 6 : 7, count), sum.low, sum.high);
}

/* Adds a line's start: its tick and digest. `state` is as the ABI replies it, after whether the game is over. */
static inline void samerun_add_digest_(samerun_buffer_ *json, uint32_t tick, const uint8_t *state, const samerun_rules_ *rules) {
    samerun_hash_ hash = samerun_spread_(samerun_absorb_value_(samerun_mark_(samerun_start_(), 8, *state), state + 1, rules));
    samerun_add_word_(json, "{\"tick\":%llu", tick);
    samerun_add_word_(json, ",\"digest\":\"%016llx\"", (uint64_t)hash.high << 32 | hash.low);
}

/* `list` is an encoded list of paths, each a list of steps. False if there are too many. */
static inline bool samerun_read_paths_(const uint8_t *list, samerun_paths_ *paths) {
    for (paths->count = 0, list++; *list != SAMERUN_END_ && paths->count < SAMERUN_MOST_PATHS_; list = samerun_skip_(list))
        paths->steps[paths->count++] = list + 1;
    return *list == SAMERUN_END_;
}

/* ---- Recording ---- */

/* Set the first seven members, and leave the rest zero. */
typedef struct {
    const samerun_game *game; /* its `name`, `state`, and any `over` and `checksum` are used */
    uint32_t version;
    uint32_t every;                      /* the ticks between digests; 0 is 60 */
    uint32_t recent;                     /* how many of the last states to keep */
    const char *const *ignore;           /* as in samerun.toml, with NULL after the last; 32 at most */
    const char *const *unordered;
    bool signed_zero;                    /* for `floats = "bits"` */

    uint32_t tick_;
    bool has_started_;
    samerun_out *outs_[1 + SAMERUN_MOST_PLAYERS_]; /* the setup, and each player's input */
    samerun_buffer_ entries_, inputs_, checkpoints_, paths_[2], *states_;
    size_t last_entries_[SAMERUN_MOST_PLAYERS_]; /* counted from 1 */
    samerun_out state_;
} samerun_recorder;

/* One player's input, for as long as it stays the same. */
typedef struct { uint32_t tick, ticks; int player; size_t start, length; } samerun_entry_;

static inline samerun_out *samerun_record_out_(samerun_recorder *recorder, int place) {
    samerun_out **out = &recorder->outs_[place];
    if (!*out && !(*out = (samerun_out *)calloc(1, sizeof **out))) abort();
    if ((*out)->reply_.length == 0) samerun_begin_(*out, SAMERUN_RECORD_);
    return *out;
}

/* Where to put the fields of the setup. */
static inline samerun_out *samerun_record_setup(samerun_recorder *recorder) { return samerun_record_out_(recorder, 0); }

/* Where to put every field of a player's input for the next step. With rollback, record confirmed ticks only. */
static inline samerun_out *samerun_record_input(samerun_recorder *recorder, int player) {
    if (player < 0 || player >= SAMERUN_MOST_PLAYERS_) abort();
    return samerun_record_out_(recorder, 1 + player);
}

static inline void samerun_record_entry_(samerun_recorder *recorder, int player, const samerun_buffer_ *input) {
    size_t *position = &recorder->last_entries_[player];
    samerun_entry_ *last = *position ? (samerun_entry_ *)(void *)recorder->entries_.bytes + *position - 1 : NULL;
    if (last && last->tick + last->ticks == recorder->tick_ && last->length == input->length &&
        !memcmp(recorder->inputs_.bytes + last->start, input->bytes, input->length)) {
        last->ticks++;
        return;
    }
    samerun_entry_ entry = {recorder->tick_, 1, player, recorder->inputs_.length, input->length};
    samerun_append_(&recorder->inputs_, input->bytes, input->length);
    samerun_append_(&recorder->entries_, &entry, sizeof entry);
    *position = recorder->entries_.length / sizeof entry;
}

static inline void samerun_record_paths_(const char *const *texts, samerun_buffer_ *list, samerun_paths_ *paths) {
    if (list->length == 0) {
        samerun_token_(list, SAMERUN_LIST_, 0, 0);
        for (; texts && *texts; texts++) {
            samerun_token_(list, SAMERUN_LIST_, 0, 0);
            for (const char *step = *texts; *(step += strspn(step, ".[]\"")); step += strcspn(step, ".[]\"")) {
                if (*step == '*') samerun_token_(list, SAMERUN_NULL_, 0, 0);
                else samerun_text_token_(list, step, strcspn(step, ".[]\""));
            }
            samerun_token_(list, SAMERUN_END_, 0, 0);
        }
        samerun_token_(list, SAMERUN_END_, 0, 0);
    }
    if (!samerun_read_paths_(list->bytes, paths)) abort();
}

/* Call it after `init`, and after each step. */
static inline void samerun_record_state(samerun_recorder *recorder) {
    const samerun_game *game = recorder->game;
    for (int player = 0; player < SAMERUN_MOST_PLAYERS_ && recorder->has_started_; player++) {
        samerun_out *input = recorder->outs_[1 + player];
        if (!input || input->reply_.length == 0) continue;
        samerun_end_(input);
        samerun_record_entry_(recorder, player, &input->reply_);
        input->reply_.length = 0;
    }
    if (recorder->has_started_) recorder->tick_++;
    else samerun_end_(samerun_record_setup(recorder));
    recorder->has_started_ = true;

    bool is_due = recorder->tick_ % (recorder->every ? recorder->every : 60) == 0 || (game->over && game->over());
    if (!is_due && !recorder->recent) return;
    samerun_out *out = &recorder->state_;
    out->reply_.length = 0;
    samerun_write_over_(game, out);
    samerun_begin_(out, SAMERUN_RECORD_);
    game->state(out);
    for (; out->depth_ > 0; out->depth_--) samerun_token_(&out->reply_, SAMERUN_END_, 0, 0);
    if (is_due) {
        samerun_rules_ rules;
        rules.signed_zero = recorder->signed_zero;
        samerun_record_paths_(recorder->ignore, &recorder->paths_[0], &rules.ignored);
        samerun_record_paths_(recorder->unordered, &recorder->paths_[1], &rules.unordered);
        samerun_add_digest_(&recorder->checkpoints_, recorder->tick_, out->reply_.bytes, &rules);
        if (game->checksum) samerun_add_word_(&recorder->checkpoints_, ",\"checksum\":\"0x%llx\"", game->checksum());
        samerun_add_(&recorder->checkpoints_, "}\n");
    }
    if (recorder->recent) {
        if (!recorder->states_ && !(recorder->states_ = (samerun_buffer_ *)calloc(recorder->recent, sizeof(samerun_buffer_)))) abort();
        samerun_buffer_ *slot = &recorder->states_[recorder->tick_ % recorder->recent], oldest = *slot;
        *slot = out->reply_;
        out->reply_ = oldest;
    }
}

/* Writes the text and frees it. False if the file could not be written. */
static inline bool samerun_flush_(samerun_buffer_ *text, FILE *file) {
    bool is_written = !text->length || fwrite(text->bytes, 1, text->length, file) == text->length;
    free(text->bytes);
    return fflush(file) == 0 && is_written;
}

/* Writes the run with its checkpoints, for `samerun replay` and `verify`. `claimed_score` is a number's digits, or NULL. */
static inline bool samerun_write_receipt(const samerun_recorder *recorder, FILE *file, const char *claimed_score) {
    if (!recorder->has_started_) return false;
    samerun_buffer_ json = {NULL, 0, 0};
    samerun_text name = {recorder->game->name, strlen(recorder->game->name)};
    samerun_add_(&json, "{\"format\":1,\"game\":");
    samerun_add_string_(&json, name);
    samerun_add_word_(&json, ",\"version\":%llu,\"setup\":", recorder->version ? recorder->version : 1);
    samerun_add_value_(&json, recorder->outs_[0]->reply_.bytes, true);
    samerun_add_word_(&json, ",\"ticks\":%llu,\"tape\":[", recorder->tick_);
    const samerun_entry_ *entries = (const samerun_entry_ *)(const void *)recorder->entries_.bytes;
    for (size_t i = 0; i < recorder->entries_.length / sizeof *entries; i++) {
        samerun_add_word_(&json, i ? ",{\"tick\":%llu" : "{\"tick\":%llu", entries[i].tick);
        samerun_add_word_(&json, ",\"ticks\":%llu", entries[i].ticks);
        samerun_add_word_(&json, ",\"player\":%llu,\"input\":", (unsigned)entries[i].player);
        samerun_add_value_(&json, recorder->inputs_.bytes + entries[i].start, true);
        samerun_add_(&json, "}");
    }
    samerun_add_(&json, "],\"checkpoints\":[");
    for (size_t i = 0; i + 1 < recorder->checkpoints_.length; i++)
        samerun_token_(&json, recorder->checkpoints_.bytes[i] == '\n' ? ',' : recorder->checkpoints_.bytes[i], 0, 0);
    samerun_add_(&json, "]");
    if (claimed_score) {
        samerun_text digits = {claimed_score, strlen(claimed_score)};
        samerun_add_(&json, ",\"claimed_score\":");
        samerun_add_string_(&json, digits);
    }
    samerun_add_(&json, "}\n");
    return samerun_flush_(&json, file);
}

/* Writes the checkpoints and the recent states, one a line, for `samerun replay --against`. */
static inline bool samerun_write_log(const samerun_recorder *recorder, FILE *file) {
    samerun_buffer_ json = {NULL, 0, 0};
    uint32_t last = recorder->tick_, count = recorder->recent;
    samerun_append_(&json, recorder->checkpoints_.bytes, recorder->checkpoints_.length);
    for (uint32_t tick = last < count ? 0 : last - count + 1; recorder->states_ && tick <= last; tick++) {
        samerun_add_word_(&json, "{\"tick\":%llu,\"state\":", tick);
        samerun_add_value_(&json, recorder->states_[tick % count].bytes + 1, false);
        samerun_add_(&json, "}\n");
    }
    return samerun_flush_(&json, file);
}

/* Frees what was recorded. The recorder can then take another run. */
static inline void samerun_record_free(samerun_recorder *recorder) {
    for (int i = 0; i <= SAMERUN_MOST_PLAYERS_; i++) {
        if (recorder->outs_[i]) free(recorder->outs_[i]->reply_.bytes);
        free(recorder->outs_[i]);
    }
    for (uint32_t i = 0; recorder->states_ && i < recorder->recent; i++) free(recorder->states_[i].bytes);
    void *blocks[] = {recorder->entries_.bytes, recorder->inputs_.bytes, recorder->checkpoints_.bytes, recorder->paths_[0].bytes,
                      recorder->paths_[1].bytes, recorder->state_.reply_.bytes, recorder->states_};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    memset((char *)recorder + offsetof(samerun_recorder, tick_), 0, sizeof *recorder - offsetof(samerun_recorder, tick_));
}

/* ---- Tracing, which docs/formats.md defines ---- */

typedef struct { char name[SAMERUN_LONGEST_FIELD_]; uint32_t sum, last; } samerun_field_;

static inline void samerun_add_to_field_(samerun_buffer_ *fields, const char *name, uint32_t hash) {
    size_t count = fields->length / sizeof(samerun_field_), at = 0;
    while (at < count && strcmp(((samerun_field_ *)(void *)fields->bytes)[at].name, name) != 0) at++;
    if (at == count) {
        samerun_field_ field = {"", 0, 0};
        snprintf(field.name, sizeof field.name, "%s", name);
        samerun_append_(fields, &field, sizeof field);
    }
    ((samerun_field_ *)(void *)fields->bytes)[at].sum += hash;
}

static inline void samerun_sum_fields_(samerun_buffer_ *fields, char *pattern, samerun_hash_ place, const uint8_t *at,
                                       const samerun_rules_ *rules, int depth) {
    if (*at == SAMERUN_NULL_ || samerun_ends_here_(&rules->ignored)) return;
    if (*at < SAMERUN_LIST_ || depth == SAMERUN_FIELD_DEPTH_ || samerun_ends_here_(&rules->unordered)) {
        samerun_add_to_field_(fields, *pattern ? pattern : "$", samerun_spread_(samerun_absorb_value_(place, at, rules)).low);
        return;
    }
    bool is_list = *at++ == SAMERUN_LIST_;
    size_t length = strlen(pattern);
    for (uint32_t index = 0; *at != SAMERUN_END_; index++) {
        samerun_rules_ below;
        const uint8_t *value = samerun_enter_(at, is_list, index, rules, &below);
        samerun_text key = {"*", 1};
        if (!is_list) key = samerun_text_at_(at);
        bool is_name = true;
        for (size_t i = 0; i < key.length; i++) {
            char c = key.bytes[i];
            is_name &= ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || (depth == 0 && c >= '0' && c <= '9');
        }
        if (is_name) snprintf(pattern + length, SAMERUN_LONGEST_FIELD_ - length, "%s%.*s", length ? "." : "", (int)key.length, key.bytes);
        else snprintf(pattern + length, SAMERUN_LONGEST_FIELD_ - length, "[*]");
        samerun_sum_fields_(fields, pattern, is_list ? samerun_absorb_(place, index, 0) : samerun_absorb_text_(place, 2, key), value, &below, depth + 1);
        at = samerun_skip_(value);
    }
    pattern[length] = 0;
}

static inline void samerun_add_row_(samerun_buffer_ *json, uint32_t tick, const uint8_t *state, const samerun_rules_ *rules, samerun_buffer_ *fields) {
    char pattern[SAMERUN_LONGEST_FIELD_] = "";
    const char *comma = "\"";
    samerun_add_digest_(json, tick, state, rules);
    samerun_add_to_field_(fields, "$over", *state);
    samerun_sum_fields_(fields, pattern, samerun_start_(), state + 1, rules, 0);
    samerun_add_(json, ",\"fields\":{");
    for (size_t i = 0; i < fields->length / sizeof(samerun_field_); i++) {
        samerun_field_ *field = (samerun_field_ *)(void *)fields->bytes + i;
        if (field->sum != field->last) {
            samerun_add_(json, comma);
            samerun_add_(json, field->name);
            samerun_add_word_(json, "\":%llu", field->sum);
            comma = ",\"";
        }
        field->last = field->sum, field->sum = 0;
    }
    samerun_add_(json, "}}");
}

/* What follows `start` in a line, or NULL if it starts otherwise. */
static inline char *samerun_after_(const samerun_buffer_ *line, const char *start) {
    return strncmp((const char *)line->bytes, start, strlen(start)) == 0 ? (char *)line->bytes + strlen(start) : NULL;
}

/* Selects the game of a trace's first line. `header` keeps the paths that the rules point into. */
static inline bool samerun_trace_game_(samerun_session_ *session, const char *line, samerun_buffer_ *header, samerun_rules_ *rules) {
    header->length = 0;
    samerun_read_json_(line, header);
    samerun_fields fields = {header->bytes};
    samerun_text name = samerun_get_text(fields, "export");
    const uint8_t *ignore = samerun_member_(fields, "ignore"), *unordered = samerun_member_(fields, "unordered");
    rules->signed_zero = samerun_get_bool(fields, "signed_zero");
    memcpy(samerun_argument_(session, (uint32_t)name.length), name.bytes, name.length);
    return ignore && unordered && samerun_read_paths_(ignore, &rules->ignored) && samerun_read_paths_(unordered, &rules->unordered) &&
           *samerun_call_(session, SAMERUN_SELECT_) == SAMERUN_OK_;
}

/* Plays the cases of a trace that `samerun trace` wrote, and writes this machine's trace of them for `samerun compare`.
 * False if that is cut short or has none of these games, or if a file cannot be read or written. */
static inline bool samerun_trace(const samerun_game *games, size_t count, FILE *from, FILE *to) {
    samerun_session_ session = {games, NULL, count, {NULL, 0, 0}};
    samerun_buffer_ line = {NULL, 0, 0}, header = line, fields = line, own = line;
    samerun_rules_ rules = {{{NULL}, 0}, {{NULL}, 0}, false};
    bool has_game = false, is_playing = false, has_played = false, has_ended = false;
    uint32_t operation = SAMERUN_INIT_, tick = 0;
    while (samerun_read_line_(from, &line)) {
        char *text = (char *)line.bytes, *setup = samerun_after_(&line, "{\"setup\":"), *input = samerun_after_(&line, "{\"input\":");
        own.length = 0;
        has_ended = samerun_after_(&line, "{\"end\":") || (has_ended && !*text);
        if (samerun_after_(&line, "{\"format\":")) {
            const char *rest = strstr(text, ",\"game\":");
            has_game = rest && samerun_after_(&line, "{\"format\":1,") && samerun_trace_game_(&session, text, &header, &rules);
            if (has_game) fprintf(to, "{\"format\":1,\"trace\":\"a C program\"%s\n", rest);
        } else if (has_game && samerun_after_(&line, "{\"tick\":")) {
            if (!is_playing) continue;
            const uint8_t *reply = samerun_call_(&session, operation);
            if (*reply == SAMERUN_OK_) reply = samerun_call_(&session, SAMERUN_STATE_);
            samerun_text message = {(const char *)reply + SAMERUN_REPLY_HEADER_, (size_t)samerun_word_(reply + 4, 4)};
            if ((is_playing = *reply == SAMERUN_OK_)) {
                samerun_add_row_(&own, tick++, reply + SAMERUN_REPLY_HEADER_, &rules, &fields);
            } else {
                samerun_add_word_(&own, "{\"tick\":%llu,\"failed\":", tick);
                samerun_add_string_(&own, message);
                samerun_add_(&own, "}");
            }
            fprintf(to, "%.*s\n", (int)own.length, (const char *)own.bytes);
        } else if (has_game || has_ended) {
            fprintf(to, "%s\n", text);
            if (!has_game || (!setup && !input)) continue;
            if (setup) is_playing = has_played = true, tick = 0, fields.length = 0;
            operation = setup ? SAMERUN_INIT_ : SAMERUN_PLAY_;
            samerun_argument_(&session, 0);
            if (input) samerun_token_(&session.argument, SAMERUN_I32_, 1, 4);
            /* The line's closing brace becomes the end of the tape. */
            samerun_read_json_(setup ? setup : input, &session.argument);
        }
    }
    free(line.bytes), free(header.bytes), free(fields.bytes), free(own.bytes), free(session.argument.bytes);
    return has_played && has_ended && !ferror(from) && fflush(to) == 0 && !ferror(to);
}

#ifdef SAMERUN_PROGRAM

/* Started as `PROGRAM trace FROM TO`, the program does what samerun_trace does. */
static inline int samerun_main_(samerun_session_ *session, int count, char **words) {
    if (count != 4 || strcmp(words[1], "trace") != 0) return samerun_serve_(session);
    FILE *from = strcmp(words[2], words[3]) ? fopen(words[2], "rb") : NULL, *to = from ? fopen(words[3], "wb") : NULL;
    bool is_traced = to && samerun_trace(session->games, session->count, from, to);
    if (from) fclose(from);
    if (to && fclose(to) == 0 && is_traced) return 0;
    if (!to) fprintf(stderr, "cannot read %s, or cannot write another file %s\n", words[2], words[3]);
    else fprintf(stderr, "%s is cut short, or is no trace of this program's games\n", words[2]);
    return 2;
}

#undef SAMERUN_ENTRY_
#define SAMERUN_ENTRY_(session) int main(int count, char **words) { return samerun_main_(session, count, words); }

#endif

#endif
