"""What the words in headers and cells mean, in the languages that agencies use."""

import re
import unicodedata
from functools import lru_cache

_ENTRIES = """entries boardings boards ons entradas subidas ingresos ascensos embarques montees
    entrees montants einsteiger einsteigende instappers saliti nousijat"""
_EXITS = """exits alightings alights offs salidas bajadas egresos descensos desembarques saidas
    descentes sorties descendants aussteiger aussteigende uitstappers discesi"""
_ENTRY = f"""{_ENTRIES} in on ent subidos instap
    incoming enter entered entry entrance checkin tapin tapon touchin
    touchon board boarding boarded entrada ingreso subida embarque entree montee einstieg eingang
    giris wejscia вход 上车 上車 进站 進站 入站 入閘 乗車 入場 승차"""
_EXIT = f"""{_EXITS} out off ext bajados uitstap
    outgoing exit exited checkout tapout tapoff touchout touchoff alight
    alighting alighted salida egreso bajada saida desembarque sortie descente ausstieg ausgang
    uit cikis wyjscia выход 下车 下車 出站 出閘 降車 出場 하차"""
_SUM = "total totals tot sum totale totales summe gesamt 合计 合計 总计 總計 합계 총"
_TRIP = "trip journey run course fahrt viaje viagem corsa 班次"

MEANINGS = {
    "entry": _ENTRY,
    "exit": _EXIT,
    "both": "activity act movements 乗降 승하차",
    "start": f"""{_ENTRY} start started starting begin began origin orig desde from fra depart
        departure departed o pickup beginning inicio inicial origen retiro debut origine von abfahrt
        beginn partida origem partenza 起点 起始 开始 出发 開始 出発 借車 출발 시작 대여""",
    "end": f"""{_EXIT} end ended ending finish hasta destination dest to til arrive arrival
        arrived d dropoff return fin final destino llegada arribo arrivee nach ziel ende ankunft
        fim chegada arrivo 终点 结束 到达 終了 到着 還車 도착 종료 반납""",
    "time": """time datetime timestamp ts at hour hours hr minute minutes hora horario heure
        horaire zeit uhrzeit stunde ora tijd saat godzina tunti час время 时间 時間 時刻 日時
        时刻 時段 时段 小时 시간 시각 일시""",
    "date": """date day dt dato fecha dia jour datum data tarih дата 日期 日付 年月日 利用日 일자
        날짜""",
    "month": "month mo mes maned manad mois monat mese maand ay месяц 月 년월 월",
    "quarter": "quarter qtr trimestre quartal kwartal квартал 季度 四半期 분기",
    "year": "year yr ano anio annee jahr anno jaar yil rok vuosi год 年 연도",
    "station": """station holdeplass hallplats stations stop stn st sta halt gare arret estacion
        estacio parada paradero estacao haltestelle bahnhof stazione fermata halte istasyon durak
        stacja przystanek asema pysakki станция 站点 车站 車站 站 駅 停留所 정류장 정류소 대여소
        역""",
    "id": """id no nr num number code cd key hash uid cod codigo numero nummer 编号 編號 代碼
        代码 号 番号 コード 번호 코드""",
    "name": "name title nombre nom nome naam libelle adi nazwa 名称 名稱 名 명",
    "card": "card smartcard token tarjeta carte karte cartao tessera kaart 卡 カード 카드",
    "user": """user rider passenger customer account person usuario usager nutzer kunde cliente
        pasajero 用户 乘客 利用者 사용자""",
    "line": """line linje route rte linea ruta ligne linie linha lijn linia linja hat линия
        маршрут 线路 路线 線路 路線 系統 노선 호선""",
    "type": """type category class kind group product profile tipo categoria categorie typ art
        类型 种类 类别 種別 区分 유형 종류 구분""",
    "ticket": """ticket subscriber payment pago pass concession member membership tarif tarifa titre 票 券種
        권종""",
    "fare": """fare amount price paid money charge revenue cost importe monto prix betrag 金额
        票价 運賃 요금""",
    "action": """action direction dir event transaction trx txn tap deal inout sentido movimiento
        sens richtung 交易 进出 入出場 승하차""",
    "lat": "lat latitude latitud breite breitengrad 纬度 緯度 위도",
    "lon": "lon lng long longitude longitud lange langengrad 经度 經度 経度 경도",
    "x": "x easting px posx xpos positionx xposition coordx xcoord xcoordinate worldx",
    "y": "y northing py posy ypos positiony yposition coordy ycoord ycoordinate worldy",
    "axis": """coord coordinate world center centre m cm mm meter metre meters metres centimeters
        centimetres millimeters millimetres px pixel pixels""",
    "walker": """track tracking traj trajectory ped pedestrian pers person agent obj object
        target walk walker pid""",
    "elapsed": "t elapsed second seconds sec secs milliseconds tiempo temps",
    "frame": "frame frames fr",
    "recording": "recording scene video trial run",
    "left": "left",
    "top": "top",
    "width": "width",
    "height": "height",
    "abnormal": "abnormal",
    "position": """position pos sequence seq order sort index rank orden ordre 序号 顺序 順番
        순번 연번""",
    "zone": "zone district area location zona bezirk 区域 地区 지역",
    "parent": "parent complex interchange",
    "record": f"{_TRIP} row record ride label rental",
    "trip": _TRIP,
    "riders": f"""{_ENTRIES} {_EXITS} riders customers passengers pax ridership patronage rides trips
        journeys taps validations transactions upt pasajeros viajeros viajes usuarios
        validaciones afluencia demanda passageiros viagens voyageurs trafic frequentation vald
        fahrgaste reisende passeggeri passasjerer passagerer resenarer matkustajat reizigers
        yolcu pasazerowie пассажиров 人数 人數 人次 人員 客流 運量 인원 승객""",
    "sum": _SUM,
    "total": f"{_SUM} count counts cnt n nb qty quantity volume cantidad anzahl aantal sayisi",
    "mean": """daily avg average averages mean typical promedio moyen moyenne durchschnitt
        gemiddeld 平均 평균""",
    "birth": "birth born age nacimiento naissance edad",
    "vehicle": "vehicle bus bike bikes car rideable device gate media turnstile door mode molinete",
    "operator": "service operator agency",
    "load": "load ombord besetzung aboard occupancy onboard",
    "scheduled": "scheduled planlagt schedule sched planned timetable soll",
    "actual": "actual faktisk real observed performed ist",
    "per": "per",
    "filed": "updated modified created published loaded extracted 작업 등록 更新",
    "measure": """duration kilometres kilometers vehicles
        distance length km miles meters metres seconds sec secs speed dwell
        delay percent percentage pct pourc share rate ratio change growth capacity docks
        available temp temperature humidity rain precipitation wind min max std samples days
        wheelchair ramp lift zip zipcode postcode elevation altitude balance duracion duree dauer""",
}
"""A word may have several meanings: `boardings` are riders, at the start."""
FILLERS = frozenset({"de", "del", "la", "el", "of", "the", "du", "der"})
UNKNOWN = frozenset({"?"})

_WORDS = {meaning: set(words.split()) for meaning, words in MEANINGS.items()}
_SENSE = {
    word: frozenset(meaning for meaning, words in _WORDS.items() if word in words)
    for word in " ".join(MEANINGS.values()).split()
}
_UNSPACED = re.compile(
    "|".join(sorted((word for word in _SENSE if not word.isascii()), key=len, reverse=True))
)
"""Words of the scripts that may be written without spaces."""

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


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """What is left of a name when case, accents, spaces and punctuation are ignored."""
    return re.sub(r"[\W_]+", "", fold(text)) or text


@lru_cache(maxsize=4096)
def senses(text: str) -> tuple[frozenset[str], ...]:
    """The meanings of each word of a header; UNKNOWN for a word that has none here."""
    found: list[frozenset[str]] = []
    for word in words_of(re.sub(r"\s*[(\[].*[)\]]$", "", text) or text):
        if not word.isascii():
            found += [_SENSE[part] for part in _UNSPACED.findall(word)]
            if _UNSPACED.sub("", word):
                found.append(UNKNOWN)
        elif word not in FILLERS:
            found += _split(word) or _ending(word)
    return tuple(found)


def meanings(text: str) -> frozenset[str]:
    """All that its words mean."""
    return frozenset[str]().union(*senses(text))


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+|[^\W_a-z\d]+", spaced(text))


def spaced(text: str) -> str:
    """Folded, with a space for each underscore and before each capital inside a word."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", text))


def side(text: str) -> str | None:
    """'entries' or 'exits', if the text says which, and not both."""
    said = meanings(re.sub(r"[()\[\]]", " ", text))
    if {"user", "total"} <= said:
        # Where passengers are counted, as in `passenger count up`, up and down are on and off.
        said |= {{"up": "entry", "down": "exit"}.get(word, "?") for word in words_of(text)}
    if ("entry" in said) == ("exit" in said):
        return None
    return "entries" if "entry" in said else "exits"


def _split(word: str) -> list[frozenset[str]]:
    """Known words that were run together, as in `starttime`."""
    if word in _SENSE:
        return [_SENSE[word]]
    for cut in range(min(len(word) - 2, 12), 2, -1):
        if word[:cut] in _SENSE and (rest := _split(word[cut:])):
            return [_SENSE[word[:cut]], *rest]
    return []


def _ending(word: str) -> list[frozenset[str]]:
    """An unknown word that ends in a known noun, as in `tradestation`."""
    nouns = ("station", "time", "date", "type", "haltestelle", "zeit")
    return [UNKNOWN, *(_SENSE[noun] for noun in nouns if word.endswith(noun))]
