"""A void takes back the last entry or boarding of its card."""

from ridelens.data import reasons, sql


def find(con: sql.Connection, max_minutes: int) -> str | None:
    """The query for (source, row, reason) of the `rows` that are taken back, if any are.

    Voids and entries nest like brackets: two voids in a row take back two entries. A void reaches
    back as far as the longest ride. Without a card, it takes back a cardless entry at its station.
    """
    if not sql.row(con, "FROM rows WHERE action = 'void' LIMIT 1"):
        return None
    return f"""
        WITH taps AS (
            SELECT source, row, start, serial, action IS NOT DISTINCT FROM 'void' AS is_void,
                   hash(card, CASE WHEN card IS NULL THEN origin END) AS payer
            FROM rows ANTI JOIN dropped USING (source, row)
            WHERE problem IS NULL AND coalesce(action, 'boarding') IN ('entry', 'boarding', 'void')
        ), nested AS (
            SELECT *, is_void::INTEGER + sum(CASE WHEN is_void THEN -1 ELSE 1 END) OVER (
                PARTITION BY payer ORDER BY start, serial, is_void, source, row) AS depth
            FROM taps WHERE payer IN (SELECT payer FROM taps WHERE is_void))
        SELECT source, row, '{reasons.VOIDED}' AS reason FROM nested
        WINDOW level AS (PARTITION BY payer, depth ORDER BY start, serial, is_void, source, row)
        QUALIFY NOT is_void AND lead(is_void) OVER level
            AND lead(start) OVER level <= start + INTERVAL {max_minutes} MINUTE"""
