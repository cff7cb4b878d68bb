/* The values are first turned into scores, whose noise is the same whatever their size. The levels are then
 * those with the least sum of squared errors, where each step and each slope costs as much as a significant
 * score (optimal partitioning: Jackson and others, 2005). Last, the steps that are within the floors are
 * taken out. */
#include "lib/compare/levels.h"

#include "lib/compare/significance.h"
#include "lib/compare/student.h"

#include <math.h>

#define ANSCOMBE_SHIFT 0.375 /* in samples; it keeps the noise of a score the same down to a few */
#define SLOPE_SURCHARGE 3.0  /* so that a step is not taken for a drift that fits about as well */
#define OUTLYING_SQUARE \
    9.0 /* a change between neighbours of so many variances may be a step, and is no noise */

enum { FEWEST_TO_DRIFT = 5, FEWEST_FOR_NEIGHBOURS = 4 };

/* ---- A straight line through weighted points, updated as Welford's mean is ---- */

typedef struct {
    guint points;
    double weight;
    double mean_x;
    double mean_y;
    double xx; /* these three are sums of products of deviations */
    double xy;
    double yy;
} Line;

static void line_add(Line *line, double x, double y, double weight)
{
    const double x_deviation = x - line->mean_x;
    const double y_deviation = y - line->mean_y;
    line->points++;
    line->weight += weight;
    line->mean_x += x_deviation * (weight / line->weight);
    line->mean_y += y_deviation * (weight / line->weight);
    line->xx += weight * x_deviation * (x - line->mean_x);
    line->xy += weight * x_deviation * (y - line->mean_y);
    line->yy += weight * y_deviation * (y - line->mean_y);
}

/* How much of the squared error a slope takes away. */
static double line_gain(const Line *line)
{
    return line->points >= FEWEST_TO_DRIFT ? line->xy * line->xy / line->xx : 0;
}

double level_value_at(const Level *level, guint point, const double *values, const GArray *points)
{
    Line line = {0};
    double least = INFINITY;
    double most = 0;
    for (guint i = level->first; i <= level->last; i++) {
        const RunGroup runs = g_array_index(points, RunGroup, i);
        for (guint run = runs.first; run < run_group_end(runs); run++) {
            if (isnan(values[run]))
                continue;
            line_add(&line, i, values[run], 1);
            least = fmin(least, values[run]);
            most = fmax(most, values[run]);
        }
    }
    if (!level->drifts)
        return line.mean_y;
    /* A line through a step overshoots at both ends. */
    const double on_line = line.mean_y + (point - line.mean_x) * line.xy / line.xx;
    return CLAMP(on_line, least, most);
}

/* ---- Scores, and their noise ---- */

/* A point that has values. */
typedef struct {
    guint point;
    double score; /* the mean of its runs' */
    double runs;
} Scored;

typedef struct {
    const double *values;
    const GArray *points;
    const LevelCriteria *criteria;
    GArray *scored;    /* Scored */
    double step_cost;  /* in squared scores */
    double slope_cost; /* likewise */
} Search;

static const Scored *scored_at(const Search *search, guint index)
{
    return &g_array_index(search->scored, Scored, index);
}

/* Its slope is one over the value's standard deviation: it grows as a root where samples are few, and then as
 * a logarithm. */
static double score_of(double value, const LevelCriteria *criteria)
{
    return 2 / criteria->drift * asinh(criteria->drift * sqrt(value / criteria->step + ANSCOMBE_SHIFT));
}

typedef struct {
    double variance; /* of a run's score */
    double freedom;
} Noise;

/* Fills search->scored, and gives the noise among the repeats of a point. */
static Noise score_points(const Search *search)
{
    double squares = 0;
    double freedom = 0;
    for (guint point = 0; point < search->points->len; point++) {
        const RunGroup runs = g_array_index(search->points, RunGroup, point);
        Line repeats = {0};
        for (guint run = runs.first; run < run_group_end(runs); run++) {
            if (!isnan(search->values[run]))
                line_add(&repeats, 0, score_of(search->values[run], search->criteria), 1);
        }
        if (repeats.points == 0)
            continue;
        const Scored scored = {.point = point, .score = repeats.mean_y, .runs = repeats.weight};
        g_array_append_val(search->scored, scored);
        squares += repeats.yy;
        freedom += repeats.weight - 1;
    }
    return (Noise){.variance = freedom > 0 ? squares / freedom : 0, .freedom = freedom};
}

/* From the changes between neighbours, less those that stand out. */
static Noise noise_between_points(const Search *search)
{
    if (search->scored->len < FEWEST_FOR_NEIGHBOURS)
        return (Noise){0};
    const guint count = search->scored->len - 1;
    g_autofree double *squares = g_new(double, count);
    for (guint i = 0; i < count; i++) {
        const Scored *before = scored_at(search, i);
        const Scored *after = scored_at(search, i + 1);
        squares[i] = pow(after->score - before->score, 2) / (1 / before->runs + 1 / after->runs);
    }
    const double usual = fmax(1, median_of(squares, count) / MEDIAN_SQUARED_SCORE);
    double sum = 0;
    guint kept = 0;
    for (; kept < count && squares[kept] <= OUTLYING_SQUARE * usual; kept++)
        sum += squares[kept];
    /* Each point is in two changes, so they are worth less than as many independent ones. */
    return (Noise){.variance = sum / kept, .freedom = kept * 2.0 / 3};
}

static void set_costs(Search *search, Noise among_repeats)
{
    const Noise between = noise_between_points(search);
    Noise noise = between.variance > among_repeats.variance ? between : among_repeats;
    if (noise.variance <= 1) {
        noise = (Noise){.variance = 1, .freedom = INFINITY};
    } else {
        /* Only the variance beyond the least is estimated. */
        noise.freedom *= pow(noise.variance / (noise.variance - 1), 2);
    }
    const guint possible_steps = MAX(search->scored->len - 1, 1);
    const double score = student_score(search->criteria->chance / 2 / possible_steps, noise.freedom);
    search->step_cost = noise.variance * score * score;
    search->slope_cost = search->step_cost + noise.variance * SLOPE_SURCHARGE;
}

/* ---- The levels ---- */

/* The indexes (guint) in search->scored at which the best levels start, and then its length. */
static GArray *partition(const Search *search)
{
    const guint count = search->scored->len;
    g_autofree double *least_costs = g_new0(double, count + 1); /* of the points before an index */
    g_autofree guint *last_starts = g_new0(guint, count + 1);
    for (guint end = 1; end <= count; end++) {
        least_costs[end] = INFINITY;
        Line line = {0};
        for (guint start = end; start-- > 0;) {
            const Scored *scored = scored_at(search, start);
            line_add(&line, scored->point, scored->score, scored->runs);
            const double error = line.yy - fmax(0, line_gain(&line) - search->slope_cost);
            /* A stray run takes two steps to set apart, and must be no cheaper at an end. */
            const bool is_lone_end =
                line.weight == 1 && count >= FEWEST_FOR_NEIGHBOURS && (start == 0 || end == count);
            const double cost = least_costs[start] + (is_lone_end ? 2 : 1) * search->step_cost + error;
            if (cost <= least_costs[end]) {
                least_costs[end] = cost;
                last_starts[end] = start;
            }
        }
    }
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_val(starts, count);
    for (guint end = count; end > 0; end = last_starts[end])
        g_array_prepend_val(starts, last_starts[end]);
    return starts;
}

/* By how much a change exceeds the higher floor; 0 or less if it does not. */
static double excess_over_floors(const Search *search, const Level *from, guint from_point, const Level *to,
                                 guint to_point)
{
    const double before = level_value_at(from, from_point, search->values, search->points);
    const double after = level_value_at(to, to_point, search->values, search->points);
    const LevelCriteria *criteria = search->criteria;
    return fabs(after - before) -
           fmax(criteria->absolute_floor, criteria->relative_floor * fmin(before, after));
}

static Level make_level(const Search *search, const GArray *starts, guint number)
{
    const guint start = g_array_index(starts, guint, number);
    const guint end = g_array_index(starts, guint, number + 1);
    Line line = {0};
    for (guint i = start; i < end; i++)
        line_add(&line, scored_at(search, i)->point, scored_at(search, i)->score, scored_at(search, i)->runs);
    Level level = {.first = scored_at(search, start)->point,
                   .last = scored_at(search, end - 1)->point,
                   .drifts = line_gain(&line) > search->slope_cost};
    if (level.drifts)
        level.drifts = excess_over_floors(search, &level, level.first, &level, level.last) > 0;
    return level;
}

/* The number of the level whose step is furthest within the floors; 0 if all pass them. */
static guint find_weakest_step(const Search *search, const GArray *levels)
{
    guint weakest = 0;
    double least_excess = 0;
    for (guint number = 1; number < levels->len; number++) {
        const Level *before = &g_array_index(levels, Level, number - 1);
        const Level *after = &g_array_index(levels, Level, number);
        const double excess = excess_over_floors(search, before, before->last, after, after->first);
        if (excess <= least_excess) {
            least_excess = excess;
            weakest = number;
        }
    }
    return weakest;
}

GArray *find_levels(const double *values, const GArray *points, const LevelCriteria *criteria)
{
    g_autoptr(GArray) scored = g_array_new(FALSE, FALSE, sizeof(Scored));
    Search search = {.values = values, .points = points, .criteria = criteria, .scored = scored};
    GArray *levels = g_array_new(FALSE, FALSE, sizeof(Level));
    const Noise among_repeats = score_points(&search);
    if (scored->len == 0)
        return levels;
    set_costs(&search, among_repeats);

    g_autoptr(GArray) starts = partition(&search);
    for (guint number = 0; number + 1 < starts->len; number++) {
        const Level level = make_level(&search, starts, number);
        g_array_append_val(levels, level);
    }
    for (guint weakest; (weakest = find_weakest_step(&search, levels));) {
        g_array_remove_index(starts, weakest);
        g_array_remove_index(levels, weakest);
        g_array_index(levels, Level, weakest - 1) = make_level(&search, starts, weakest - 1);
    }
    return levels;
}
