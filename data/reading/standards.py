"""Tables of TIDES and GTFS-ride, known by their columns and read as their specifications say."""

from dataclasses import dataclass
from functools import lru_cache

from ridelens.data.reading.table import Table


@dataclass(frozen=True)
class Standard:
    name: str
    known_by: str
    """The columns that every such table has."""
    roles: dict[str, dict[str, str]]
    """For each kind that it can be read as, best first: the columns that can have each role. The
    first that is filled has it. Any other role stays empty."""


_CALL = {
    "station": "stop_id",
    "position": "trip_stop_sequence",
    "trip": "trip_id_performed trip_id_scheduled",
    "line": "route_id",
    "direction": "direction_id",
    "date": "service_date",
}
_VISIT_TIMES = (
    "actual_departure_time actual_arrival_time door_close door_open schedule_departure_time "
    "schedule_arrival_time"
)
_RIDE_COUNTS = {"station": "stop_id", "line": "route_id", "entries": "boardings"}

STANDARDS = (
    Standard(
        "TIDES fare_transactions",
        "transaction_id event_timestamp fare_action",
        {
            "taps": {
                "time": "event_timestamp",
                "card": "token_id",
                "station": "stop_id",
                "direction": "fare_action",
                "rider_type": "rider_category fare_product",
                "line": "route_id",
                "fare": "amount",
                "riders": "num_riders",
                "trip": "pattern_id trip_id_scheduled trip_id_performed",
                "position": "trip_stop_sequence scheduled_stop_sequence",
            }
        },
    ),
    Standard(
        "TIDES passenger_events",
        "passenger_event_id event_timestamp event_type trip_stop_sequence",
        {
            "visits": _CALL
            | {"time": "event_timestamp", "event": "event_type", "count": "event_count"},
            "counts": {
                "station": "stop_id",
                "time": "event_timestamp",
                "direction": "event_type",
                "count": "event_count",
            },
        },
    ),
    Standard(
        "TIDES stop_visits",
        "service_date trip_id_performed trip_stop_sequence",
        {
            "visits": _CALL
            | {
                "time": _VISIT_TIMES,
                "scheduled": "schedule_departure_time schedule_arrival_time",
                "entries": "boarding_1 boarding_2",
                "exits": "alighting_1 alighting_2",
                "load": "departure_load",
            }
        },
    ),
    Standard(
        "TIDES station_activities",
        "service_date stop_id time_period_start time_period_end",
        {
            "counts": {
                "station": "stop_id",
                "time": "time_period_start",
                "until": "time_period_end",
                "entries": "total_entries",
                "exits": "total_exits",
            }
        },
    ),
    Standard(
        "GTFS-ride board_alight",
        "trip_id stop_id stop_sequence record_use",
        {
            "visits": {
                **_RIDE_COUNTS,
                "trip": "trip_id",
                "position": "stop_sequence",
                "direction": "direction_id",
                "date": "service_date",
                "time": "service_departure_time service_arrival_time departure_time",
                "scheduled": "departure_time",
                "exits": "alightings",
            },
            "counts": _RIDE_COUNTS | {"date": "service_date", "exits": "alightings"},
        },
    ),
    Standard(
        "GTFS-ride rider_trip",
        "rider_id boarding_stop_id",
        {
            "rides": {
                "start": "boarding_time",
                "end": "alighting_time",
                "date": "service_date",
                "origin": "boarding_stop_id",
                "destination": "alighting_stop_id",
                "card": "rider_id",
                "rider_type": "rider_type_description rider_type",
                "fare": "fare_paid",
            }
        },
    ),
    Standard(
        "GTFS-ride ridership",
        "ridership_start_date ridership_end_date",
        {
            "counts": {
                "station": "stop_id",
                "line": "route_id",
                "date": "ridership_start_date",
                "until": "ridership_end_date",
                "entries": "total_boardings avg_boardings average_boardings",
                "exits": "total_alightings avg_alightings average_alightings",
            }
        },
    ),
)


@lru_cache(maxsize=64)
def of(table: Table) -> Standard | None:
    """In all of these, `NA` is a missing value."""
    return next((s for s in STANDARDS if all(map(table.find, s.known_by.split()))), None)
