"""Units of measure. A "|" separates the singular from a plural that is not just an added s."""

from typing import NamedTuple


class Name(NamedTuple):
    english: str
    mandarin: str = ""

    def in_english(self, is_one: bool) -> str:
        singular, _, irregular_plural = self.english.partition("|")
        if is_one:
            return singular
        return irregular_plural or f"{singular}s"


def _table(rows: str) -> dict[str, Name]:
    """Each row has its symbols, its English name and its Mandarin name."""
    names = {}
    for row in rows.strip().splitlines():
        symbols, english, mandarin = (cell.strip() for cell in row.split(";"))
        for symbol in symbols.split(", "):
            names[symbol] = Name(english, mandarin)
    return names


UNITS = _table("""
    km, KM, ㎞;         kilometer;                              公里
    m;                  meter;                                  米
    cm, ㎝;             centimeter;                             厘米
    mm, ㎜;             millimeter;                             毫米
    μm, µm;             micrometer;                             微米
    nm;                 nanometer;                              纳米
    mi;                 mile;                                   英里
    yd;                 yard;                                   码
    ft;                 foot|feet;                              英尺
    ㎡, sq m;           square meter;                           平方米
    ㎢, sq km;          square kilometer;                       平方公里
    ㎥;                 cubic meter;                            立方米
    sq ft;              square foot|square feet;                平方英尺
    sq mi;              square mile;                            平方英里
    ha;                 hectare;                                公顷
    L, l;               liter;                                  升
    dL, dl;             deciliter;                              分升
    mL, ml;             milliliter;                             毫升
    cc;                 cubic centimeter;                       毫升
    gal;                gallon;                                 加仑
    fl oz;              fluid ounce;                            液量盎司
    tsp;                teaspoon;                               茶匙
    tbsp;               tablespoon;                             汤匙
    kg, KG, Kg, ㎏;     kilogram;                               千克
    g;                  gram;                                   克
    mg, ㎎;             milligram;                              毫克
    μg, µg, mcg;        microgram;                              微克
    lb, lbs;            pound;                                  磅
    oz;                 ounce;                                  盎司
    h, hr, hrs;         hour;                                   小时
    min, mins;          minute;                                 分钟
    s, sec, secs;       second;                                 秒
    ms;                 millisecond;                            毫秒
    μs, µs;             microsecond;                            微秒
    ns;                 nanosecond;                             纳秒
    yr, yrs;            year;                                   年
    mph;                mile per hour|miles per hour;           英里每小时
    kph, kmh;           kilometer per hour|kilometers per hour; 公里每小时
    mpg;                mile per gallon|miles per gallon;       英里每加仑
    rpm;                revolution per minute|revolutions per minute; 转每分钟
    bpm;                beat per minute|beats per minute;       次每分钟
    fps;                frame per second|frames per second;     帧每秒
    ppm;                part per million|parts per million;     ppm
    °C, ℃, ºC;          degree Celsius|degrees Celsius;         摄氏度
    °F, ℉, ºF;          degree Fahrenheit|degrees Fahrenheit;   华氏度
    °, º;               degree;                                 度
    Hz;                 hertz|hertz;                            赫兹
    kHz;                kilohertz|kilohertz;                    千赫兹
    MHz;                megahertz|megahertz;                    兆赫兹
    GHz;                gigahertz|gigahertz;                    吉赫兹
    dB;                 decibel;                                分贝
    V;                  volt;                                   伏
    kV;                 kilovolt;                               千伏
    mA;                 milliamp;                               毫安
    mAh;                milliamp hour;                          毫安时
    Ω, Ω;               ohm;                                    欧姆
    kΩ;                 kilohm;                                 千欧姆
    MΩ;                 megohm;                                 兆欧姆
    μF, µF;             microfarad;                             微法拉
    nF;                 nanofarad;                              纳法拉
    W;                  watt;                                   瓦
    kW;                 kilowatt;                               千瓦
    MW;                 megawatt;                               兆瓦
    GW;                 gigawatt;                               吉瓦
    Wh;                 watt hour;                              瓦时
    kWh;                kilowatt hour;                          千瓦时
    hp;                 horsepower|horsepower;                  马力
    kJ;                 kilojoule;                              千焦
    cal;                calorie;                                卡
    kcal;               kilocalorie;                            千卡
    Nm, N·m;            newton meter;                           牛米
    Pa;                 pascal;                                 帕
    hPa;                hectopascal;                            百帕
    kPa;                kilopascal;                             千帕
    MPa;                megapascal;                             兆帕
    mmHg;               millimeter of mercury|millimeters of mercury; 毫米汞柱
    mol;                mole;                                   摩尔
    mmol;               millimole;                              毫摩尔
    μmol, µmol;         micromole;                              微摩尔
    KB, kB;             kilobyte;                               KB
    MB;                 megabyte;                               MB
    GB;                 gigabyte;                               GB
    TB;                 terabyte;                               TB
    kbps, Kbps;         kilobit per second|kilobits per second; 千比特每秒
    Mbps, mbps;         megabit per second|megabits per second; 兆比特每秒
    Gbps;               gigabit per second|gigabits per second; 吉比特每秒
    KiB;                kibibyte;                               KiB
    MiB;                mebibyte;                               MiB
    GiB;                gibibyte;                               GiB
    TiB;                tebibyte;                               TiB
    IU;                 international unit;                     国际单位
    mIU;                milli-international unit;               毫国际单位
    mEq;                milliequivalent;                        毫当量
    ng;                 nanogram;                               纳克
    pg;                 picogram;                               皮克
    μL, µL, uL, mcL;    microliter;                             微升
    nmol;               nanomole;                               纳摩尔
    pmol;               picomole;                               皮摩尔
    cl, cL;             centiliter;                             厘升
    mV;                 millivolt;                              毫伏
    mW;                 milliwatt;                              毫瓦
    Ah;                 amp hour;                               安时
    MWh;                megawatt hour;                          兆瓦时
    GWh;                gigawatt hour;                          吉瓦时
    dBm;                decibel-milliwatt;                      分贝毫瓦
    kN;                 kilonewton;                             千牛
    eV;                 electron volt;                          电子伏特
    atm;                atmosphere;                             标准大气压
    mbar;               millibar;                               毫巴
    rad;                radian;                                 弧度
    px;                 pixel;                                  像素
""")

PER_UNITS = _table("""
    second, 秒;         second;     秒
    minute, 分钟;       minute;     分钟
    hour, 小时;         hour;       小时
    d, day, 天;         day;        天
    night, 晚;          night;      晚
    wk, week, 周;       week;       周
    mo, month, 月;      month;      月
    year, 年;           year;       年
    person, 人;         person;     人
    user;               user;       用户
    share, 股;          share;      股
    gallon;             gallon;     加仑
    mile;               mile;       英里
    liter, litre;       liter;      升
    pound;              pound;      磅
    seat;               seat;       席位
    item;               item;       件
    unit;               unit;       单位
    dose;               dose;       剂
    serving;            serving;    份
    visit;              visit;      次
    game;               game;       场
    quarter;            quarter;    季度
    adult;              adult;      成人
    child;              child;      儿童
    bag;                bag;        件
    device;             device;     台
""")
"""What else may follow a slash."""
