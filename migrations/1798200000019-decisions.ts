import { ForwardOnlyMigration } from './forward-only.js';

const SIGNATURE = 'record_events(uuid[], integer[], uuid[], uuid[], bytea[], bytea[], bytea[])';

export class Decisions1798200000019 extends ForwardOnlyMigration {
  protected readonly sql = `
    ALTER TABLE approvals ADD COLUMN scope bytea, ADD COLUMN key_id uuid, ADD COLUMN void_cause text;
    CREATE INDEX approvals_scope ON approvals (tenant_id, scope) WHERE open;
    CREATE INDEX approvals_history ON approvals (tenant_id, caller_id, binding, id);

    -- Returns the events that it has left out: those of a stale version, and those with an open approval in their scope.
    DROP FUNCTION record_events(uuid[], integer[], uuid[], uuid[], bytea[], bytea[]);
    CREATE FUNCTION record_events(
      tenants_of uuid[], versions integer[], ids uuid[], key_ids uuid[], bodies bytea[], macs bytea[],
      scopes bytea[] DEFAULT NULL -- for the proxies that still run during a rolling upgrade
    ) RETURNS SETOF uuid LANGUAGE plpgsql SECURITY DEFINER
      SET search_path = pg_catalog, public, pg_temp SET plan_cache_mode = force_generic_plan
      AS $$ DECLARE left_out integer[]; place integer; BEGIN
        IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
        left_out := ARRAY(SELECT i FROM generate_series(1, cardinality(ids)) i
          WHERE (versions[i] IS NOT NULL
              AND versions[i] IS DISTINCT FROM (SELECT t.version FROM tenants t WHERE t.id = tenants_of[i]))
            OR (scopes[i] IS NOT NULL AND (SELECT true FROM approvals a
              WHERE a.tenant_id = tenants_of[i] AND a.scope = scopes[i] AND a.open LIMIT 1)));
        INSERT INTO audit_intake (tenant_id, id, key_id, body, mac)
          SELECT tenants_of[i], ids[i], key_ids[i], bodies[i], macs[i]
          FROM generate_series(1, cardinality(ids)) i WHERE i <> ALL (left_out);
        FOREACH place IN ARRAY left_out LOOP RETURN NEXT ids[place]; END LOOP;
      END $$;
    REVOKE ALL ON FUNCTION ${SIGNATURE} FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION ${SIGNATURE} TO gatehouse_app;`;
}
