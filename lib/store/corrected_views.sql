-- Laid over version2_views.sql for users' queries, and never stored. An extreme that a source's statistics do not
-- give is -1 in stored_spread, since the stored views would take a NULL for the sum. Here it is NULL.

DROP VIEW stored_flat_counter_routines;
CREATE VIEW stored_flat_counter_routines AS
SELECT n.run, counter, counter_number, n.id, routine AS routine_id, name, symbol, scope, routine_file AS file,
       routine_line AS line, peers, first_absent, t0 / all_peers AS self, t1 / all_peers AS total,
       CASE all_peers WHEN 1 THEN f2 ELSE 1.0 * f2 / all_peers END AS calls,
       t0 AS self_sum, t1 AS total_sum, f2 AS calls_sum, f3 AS self_calls_sum, f4 / scale AS overhead_sum,
       CASE WHEN s.min < 0 THEN NULL ELSE coalesce(s.min / scale, t0) END AS self_min, s.min_peer AS self_min_peer,
       CASE WHEN s.max < 0 THEN NULL ELSE coalesce(s.max / scale, t0) END AS self_max, s.max_peer AS self_max_peer,
       CASE WHEN s.item IS NULL THEN t0 * t0
            ELSE (s.squares_high * 9223372036854775808.0 + s.squares_low) / scale / scale END AS self_squares,
       CASE WHEN t.min < 0 THEN NULL ELSE coalesce(t.min / scale, t1) END AS total_min, t.min_peer AS total_min_peer,
       CASE WHEN t.max < 0 THEN NULL ELSE coalesce(t.max / scale, t1) END AS total_max, t.max_peer AS total_max_peer
FROM stored_counter_item n
LEFT JOIN stored_spread s ON s.run = n.run AND s.kind = stored_kind AND s.item = n.id AND s.metric = 0
LEFT JOIN stored_spread t ON t.run = n.run AND t.kind = stored_kind AND t.item = n.id AND t.metric = 1
WHERE n.kind = 0;

DROP VIEW stored_flat_counter_spreads;
CREATE VIEW stored_flat_counter_spreads AS
SELECT run, counter, counter_number, view_name, item AS id, figure, nullif(min, -1) / divisor AS min,
       min_peer, nullif(max, -1) / divisor AS max, max_peer,
       (squares_high * 9223372036854775808.0 + squares_low) / divisor / divisor AS squares, squares_high, squares_low
FROM (SELECT s.*, counter, counter_number, view_name, figure, CASE WHEN is_time THEN scale ELSE 1 END AS divisor
      FROM stored_counter_kind k CROSS JOIN stored_spread s ON s.run = k.run AND s.kind = stored_kind
      CROSS JOIN stored_figure f ON f.kind = k.kind AND f.metric = s.metric);
