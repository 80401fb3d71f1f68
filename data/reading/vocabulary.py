"""What the words in headers and cells mean, in the languages that agencies use."""

import re
import unicodedata
from functools import lru_cache

MEANINGS = {
    "start": """start started starting begin began board boarding boarded entry enter entrance on
        in checkin origin orig from depart departure departed o pickup inicio inicial origen subida
        entrada retiro debut origine montee von abfahrt einstieg beginn partida origem
        embarque partenza 上车 上車 进站 進站 起点 起始 开始 出发 乗車 入場 開始 出発 승차 출발
        시작 대여""",
    "end": """end ended ending finish alight alighting alighted exit off out checkout destination
        dest to arrive arrival arrived d dropoff return fin final destino bajada salida llegada
        arribo arrivee descente sortie nach ziel ende ankunft ausstieg fim chegada desembarque
        arrivo 下车 下車 出站 终点 结束 到达 降車 出場 終了 到着 하차 도착 종료 반납""",
    "time": """time datetime timestamp ts at hour hr minute minutes hora horario heure zeit uhrzeit
        ora tijd 时间 時間 時刻 日時 时刻 시간 시각 일시""",
    "date": "date day dt fecha dia jour datum 日期 日付 年月日 利用日 일자 날짜",
    "station": """station stations stop stn st sta halt gare arret estacion parada paradero estacao
        haltestelle bahnhof stazione fermata halte 站点 车站 車站 站 駅 停留所 정류장 정류소 역""",
    "id": """id no nr num number code cd key hash uid codigo numero nummer 编号 代码 号 番号 コード
        번호 코드""",
    "name": "name nombre nom nome naam 名称 名 명",
    "card": """card smartcard token tarjeta carte karte cartao tessera kaart 卡 カード 카드""",
    "user": """user rider passenger customer account person usuario usager nutzer kunde cliente
        pasajero 用户 乘客 利用者 사용자""",
    "line": """line route linea ruta ligne linie linha lijn 线路 路线 線路 路線 系統 노선 호선""",
    "type": """type category class kind group product profile tipo categoria categorie typ art
        类型 种类 类别 種別 区分 유형 종류 구분""",
    "ticket": "ticket pass concession member membership tarif tarifa titre 票 券種 권종",
    "fare": "fare amount price paid money charge importe monto prix betrag 金额 票价 運賃 요금",
    "action": """action direction event transaction trx txn tap deal inout sentido movimiento
        交易 进出 入出場 승하차""",
    "lat": "lat latitude latitud breite breitengrad 纬度 緯度 위도",
    "lon": "lon lng long longitude longitud lange langengrad 经度 経度 경도",
    "x": "x easting",
    "y": "y northing",
    "position": "position pos sequence seq order sort index orden ordre 序号 顺序 順番 순번",
    "zone": "zone district area location zona bezirk 区域 地区 지역",
    "parent": "parent complex interchange",
    "record": "row record ride trip journey viaje label",
    "riders": """riders passengers pax boardings ridership total count rides trips pasajeros
        validaciones 人数 인원""",
    "birth": "birth born nacimiento naissance",
    "vehicle": "vehicle bus bike car rideable device gate media",
}
FILLERS = frozenset({"de", "del", "la", "el", "of", "the", "du", "der"})

_MEANING = {
    word: meaning for meaning, words in MEANINGS.items() for word in words.split() if word.isascii()
}
_IDEOGRAPHS = {
    unicodedata.normalize("NFC", word): meaning
    for meaning, words in MEANINGS.items()
    for word in words.split()
    if not word.isascii()
}
_IDEOGRAPH = re.compile("|".join(sorted(_IDEOGRAPHS, key=len, reverse=True)))

TOTAL = (
    r"(?i)^(grand |sub ?-?)?(totals?|totale|totaal|totales|sum|suma|summe|gesamt\w*|"
    r"合计|合計|总计|總計|小计|小計|총계|합계|소계)([^\pL].*)?$"
)
"""A cell that opens a row of totals (in RE2's syntax)."""

MISSING = (
    *("NULL", "null", "Null", "\\N", "N/A", "n/a", "NaN", "nan", "NaT", "None", "-"),
    *("#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!"),
)
"""What programs write for an empty cell. `NA` can be a station's code, so it is not here."""


def fold(text: str) -> str:
    """Lower case, without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(char for char in letters if not "\u0300" <= char <= "\u036f")
    return unicodedata.normalize("NFC", bare)


def key(text: str) -> str:
    """What is left of a name when case, accents, spaces and punctuation are ignored."""
    return re.sub(r"[\W_]+", "", fold(text)) or text


@lru_cache(maxsize=4096)
def meanings(header: str) -> tuple[str, ...]:
    """The meaning of each word of a header; '?' for a word that has none here."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"\s*[(\[].*[)\]]$", "", header) or header)
    found: list[str] = []
    for word in re.findall(r"[a-z]+|\d+|[^\W_a-z\d]+", fold(spaced)):
        if not word.isascii():
            found += [_IDEOGRAPHS[part] for part in _IDEOGRAPH.findall(word)]
            if _IDEOGRAPH.sub("", word):
                found.append("?")
        elif word not in FILLERS:
            found += _split(word) or _ending(word)
    return tuple(found)


def _split(word: str) -> list[str]:
    """Known words that were run together, as in `starttime`."""
    if word in _MEANING:
        return [_MEANING[word]]
    for cut in range(min(len(word) - 2, 12), 2, -1):
        if word[:cut] in _MEANING and (rest := _split(word[cut:])):
            return [_MEANING[word[:cut]], *rest]
    return []


def _ending(word: str) -> list[str]:
    """An unknown word that ends in a known noun, as in `tradestation`."""
    nouns = ("station", "time", "date", "type", "haltestelle", "zeit")
    return ["?", *(_MEANING[noun] for noun in nouns if word.endswith(noun))]
