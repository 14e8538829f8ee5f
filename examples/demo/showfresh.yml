# The config that `showfresh demo` runs. The company, its shows and its rows are generated.
timezone: Europe/London
check_every: 1h # The demo's clock moves in jumps; the default of 1m suits a real bot.
slack: { alerts: C0ALERTS }
paging: { escalate_to: S0ONCALL }

sources:
  warehouse: { url: "${WAREHOUSE_URL}" }
  hotel-vendor: { files: "${DROP_FOLDER}/hotels-*.csv" }

calendar: { file: shows.csv }

feeds:
  registrations:
    source: warehouse
    table: raw.registrations
    show_column: show_id
    edition_column: edition
    event_time: created_at
    load_time: loaded_at
    expect: standard
    tier: page
    why: The 09:00 pacing call sets ad spend from this count
    owner: S0REG
    runbook: https://wiki.example.com/registrations
    reviewed: 2026-11-02

  contracts:
    source: warehouse
    table: raw.contracts
    show_column: show_id
    event_time: created_at
    load_time: loaded_at
    expect: [{ within: 14d }, { from: 90, within: 4d, warn: 2d }, { from: 0, within: none }]
    tier: digest
    why: The floor plan is redrawn from signed contracts each week
    reviewed: 2025-10-01

  scans:
    source: warehouse
    table: raw.scans
    show_column: show_id
    event_time: created_at
    load_time: loaded_at
    expect: auto
    hours: doors
    tier: page
    why: Hall capacity and door staffing follow the live count
    owner: S0FLOOR
    reviewed: 2026-11-02

  hotels:
    source: hotel-vendor
    event_time: booked_at
    expect: 36h
    tier: page
    why: Unsold rooms are released to the hotels each noon
    reviewed: 2026-11-02
