DROP INDEX CONCURRENTLY IF EXISTS ${schema}.tasks_by_colour;
CREATE INDEX CONCURRENTLY tasks_by_colour ON ${schema}.tasks (colour) WHERE colour <> '';
