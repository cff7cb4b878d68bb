#include "lib/select/pattern.h"

#include "lib/model/short_name.h"
#include "lib/model/signature.h"
#include "lib/util/limits.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { HEAP_KIBIBYTES = 64 * 1024, MESSAGE_BYTES = 256 };

struct Pattern {
    char *expression;
    char *literal; /* the name with arguments that it would be without anchors and escapes, or NULL */
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    int failure; /* the code with which PCRE2 gave up, or 0 */
};

static char *literal_with_arguments(const char *expression)
{
    if (!strpbrk(expression, "<("))
        return NULL;
    GString *literal = g_string_new(NULL);
    for (const char *at = expression + (*expression == '^'); *at && strcmp(at, "$") != 0; at++) {
        if (at[0] == '\\' && at[1])
            at++;
        g_string_append_c(literal, *at);
    }
    return g_string_free(literal, FALSE);
}

Pattern *pattern_create(const char *expression, GError **error)
{
    /* Names need not be valid UTF-8; an expression that is not is matched byte by byte. */
    const bool unicode = g_utf8_validate(expression, -1, NULL);
    uint32_t options = unicode ? PCRE2_UTF | PCRE2_MATCH_INVALID_UTF : PCRE2_NEVER_UTF;
    /* \C could stop inside a character, after which PCRE2's behaviour is undefined. */
    options |= PCRE2_NEVER_BACKSLASH_C;
    int problem = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[MESSAGE_BYTES];
        pcre2_get_error_message(problem, cause, sizeof cause);
        const size_t character = unicode ? (size_t)g_utf8_strlen(expression, (gssize)offset) : offset;
        g_set_error(error, PROFKIT_ERROR, ERROR_USAGE, "the pattern '%s' is wrong at character %zu: %s",
                    expression, character, (const char *)cause);
        return NULL;
    }
    Pattern *pattern = g_new(Pattern, 1);
    *pattern = (Pattern){.expression = g_strdup(expression),
                         .literal = literal_with_arguments(expression),
                         .code = code,
                         .match = pcre2_match_data_create(1, NULL),
                         .limits = pcre2_match_context_create(NULL)};
    pcre2_set_match_limit(pattern->limits, LIMIT_PATTERN_STEPS);
    pcre2_set_heap_limit(pattern->limits, HEAP_KIBIBYTES);
    return pattern;
}

void pattern_destroy(Pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    g_free(pattern->expression);
    g_free(pattern->literal);
    g_free(pattern);
}

bool pattern_matches(Pattern *pattern, const char *text)
{
    if (pattern->failure)
        return false;
    const int result = pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                                   pattern->match, pattern->limits);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        pattern->failure = result;
    return result >= 0; /* 0 only says that the groups were not recorded */
}

bool pattern_matches_name(Pattern *pattern, const char *name)
{
    if (pattern_matches(pattern, name))
        return true;
    if (!strpbrk(name, SIGNATURE_SIGNS))
        return false;
    g_autofree char *brief = short_name(name);
    return pattern_matches(pattern, brief) || (pattern->literal && short_name_fits(pattern->literal, name));
}

bool pattern_check(const Pattern *pattern, GError **error)
{
    if (!pattern || !pattern->failure)
        return true;
    if (pattern->failure == PCRE2_ERROR_MATCHLIMIT) {
        return fail(error, ERROR_USAGE,
                    "the pattern '%s' backtracks too much (over %d steps for one name); simplify it",
                    pattern->expression, LIMIT_PATTERN_STEPS);
    }
    PCRE2_UCHAR cause[MESSAGE_BYTES];
    pcre2_get_error_message(pattern->failure, cause, sizeof cause);
    return fail(error, ERROR_USAGE, "the pattern '%s' could not be matched (%s); simplify it",
                pattern->expression, (const char *)cause);
}

const char *pattern_expression(const Pattern *pattern)
{
    return pattern->expression;
}
