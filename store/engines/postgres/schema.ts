/** Every commit names its keys on this channel. */
export const CHANNEL = "atelier";

export const HAS_SCHEMA = "select to_regproc('atelier_commit') is not null as found";

/**
 * Commits take turns on the one row of `atelier_version`, as PostgreSQL makes those that notify do anyway. So checks
 * need no locks of their own, also on absent keys, and nothing can deadlock. A version is never behind the clock, so
 * none is used twice after a failover that lost commits.
 */
export const CREATE_SCHEMA = `
select pg_advisory_xact_lock(hashtext('atelier schema'));

create table if not exists atelier_entries (
  key bytea primary key,
  name text not null,
  value bytea not null,
  version bigint not null,
  expires_at bigint
);
create index if not exists atelier_expiry on atelier_entries (expires_at) where expires_at is not null;

create table if not exists atelier_version (version bigint not null);
insert into atelier_version select 0 where not exists (select from atelier_version);

create or replace function atelier_commit(
  check_keys bytea[], check_versions bigint[],
  write_keys bytea[], write_names text[], write_values bytea[], write_expiries bigint[],
  sender text, sent_at bigint
) returns bigint language plpgsql as $$
declare
  now_us bigint := extract(epoch from clock_timestamp()) * 1000000;
  next_version bigint;
begin
  update atelier_version set version = greatest(version + 1, now_us) returning version into next_version;
  if exists (
    select from unnest(check_keys, check_versions) as c(key, version)
    where c.version is distinct from (select e.version from atelier_entries e where e.key = c.key)
  ) then
    return null;
  end if;

  delete from atelier_entries where key = any(array(
    select w.key from unnest(write_keys, write_values) as w(key, value) where w.value is null
    union all
    (select e.key from atelier_entries e where e.expires_at < least(sent_at, now_us / 1000)
      order by e.expires_at limit 50 + cardinality(write_keys))
  ));
  insert into atelier_entries
    select w.key, w.name, w.value, next_version, w.expires_at
    from unnest(write_keys, write_names, write_values, write_expiries) as w(key, name, value, expires_at)
    where w.value is not null
    on conflict (key) do update
    set value = excluded.value, version = excluded.version, expires_at = excluded.expires_at;

  perform pg_notify('${CHANNEL}', sender || ' ' || case when octet_length(n) < 7000 then n else '' end)
    from unnest(write_names) as n;
  return next_version;
end $$;
`;
