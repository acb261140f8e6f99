"""DataFlash logs, written from rows of a name, the uptime in seconds and the other fields."""

import struct

LAYOUTS = {
    "ATT": ("Qfff", "TimeUS,Roll,Pitch,Yaw"),
    "POS": ("QLLff", "TimeUS,Lat,Lng,Alt,RelHomeAlt"),
    "GPS": ("QBBIHLLe", "TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt"),
    "GPA": ("QBff", "TimeUS,I,VDop,Und"),
    "ORGN": ("QBLLe", "TimeUS,Type,Lat,Lng,Alt"),
    "XKF4": ("QBIb", "TimeUS,C,SS,PI"),
    "DPTH": ("QBLLff", "TimeUS,Inst,Lat,Lng,Depth,Temp"),
    "RFND": ("QBfBB", "TimeUS,Instance,Dist,Stat,Orient"),
    "MSG": ("QZ", "TimeUS,Message"),
    "PARM": ("QNf", "TimeUS,Name,Value"),
}
_PACKING = {"L": "i", "e": "i", "Z": "64s", "N": "16s"}
_SCALES = {"Q": 1e6, "L": 1e7, "e": 100}


def dataflash_bytes(rows):
    def packer(layout):
        return struct.Struct("<" + "".join(_PACKING.get(code, code) for code in layout))

    def fmt(number, size, *texts):
        return b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, size, *map(str.encode, texts))

    def stored(code, value):
        if code in _SCALES:
            return round(value * _SCALES[code])
        return value.encode() if isinstance(value, str) else value

    records = [fmt(128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns")]
    for number, (name, (layout, labels)) in enumerate(LAYOUTS.items()):
        records.append(fmt(number, 3 + packer(layout).size, name, layout, labels))
    for name, *values in sorted(rows, key=lambda row: row[1]):
        layout, head = LAYOUTS[name][0], bytes([0xA3, 0x95, list(LAYOUTS).index(name)])
        records.append(head + packer(layout).pack(*map(stored, layout, values)))
    return b"".join(records)
