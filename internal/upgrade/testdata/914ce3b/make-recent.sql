-- Makes the dump look as if it had been taken today. It runs before the migrations, with :days replaced.
-- Hours are kept for only a week, so the one recent day moves to yesterday. It has nothing but views.
update journal       set slot = slot + :days * case grain when 'day' then 1 else 86400 end where grain = 'hour' or slot >= date '2026-01-01' - date '1970-01-01';
update segments      set slot = slot + :days * case grain when 'day' then 1 else 86400 end where grain = 'hour' or slot >= date '2026-01-01' - date '1970-01-01';
update buckets       set slot = slot + :days * case grain when 'day' then 1 else 86400 end where grain = 'hour' or slot >= date '2026-01-01' - date '1970-01-01';
update bucket_upkeep set slot = slot + :days * case grain when 'day' then 1 else 86400 end where grain = 'hour' or slot >= date '2026-01-01' - date '1970-01-01';
update daily_counts set day = day + :days where day >= '2026-01-01';
update coverage set day = day + :days, first_at = first_at + :days * interval '24 hours', last_at = last_at + :days * interval '24 hours' where day >= '2026-01-01';

update view_ids set seen_at = now();
update runs set started_at = now() where status = 'running';
