workflow: prepare_sensor
mocks:
  load: {takes: 10s, output: {table: raw}}
  load_limits: {takes: 12s, output: {low: 0, high: 90}}
  fill_gaps: {takes: 5s, output: {table: filled}}
  drop_outliers: {output: {table: clean}}
  normalise: {output: {table: scaled}}
  store: {output: {rows: 6}}
tests:
  - name: loads the limits beside the readings
    input: {sensor: boiler-7}
    expect:
      takes: 15s
      output: {rows: 6}
      tasks:
        drop_outliers: {input: {table: filled, limits: {low: 0, high: 90}}}
        store: {input: {sensor: boiler-7, table: scaled}}
  - name: stores nothing without the limits
    input: {sensor: boiler-7}
    mocks:
      load_limits: {status: FAILED_WITH_TERMINAL_ERROR, reason: no such sensor}
    expect:
      status: FAILED
      reason: no such sensor
      tasks:
        store: {attempts: 0}
