"""Reads each form of profkit's output as dictionaries and lists that hold what is promised of it, without its prose."""
import csv
import gzip
import io
import json
import re
import xml.etree.ElementTree as ElementTree


def lines(output):
    return output.decode(errors="replace").splitlines()


def read_csv(output):
    """A list of tables, each a list of rows by column name."""
    def value(cell):
        if re.fullmatch(r"-?\d+", cell):
            return int(cell)
        if re.fullmatch(r"-?[\d]+(\.\d+)?(e[-+]\d+)?", cell):
            return float(cell)
        return cell

    tables = []
    for text in output.decode(errors="replace").split("\n\n"):
        reader = csv.DictReader(io.StringIO(text))
        rows = [{column: value(cell) for column, cell in row.items()} for row in reader]
        tables.append({"columns": dict.fromkeys(reader.fieldnames or []), "rows": rows})
    return tables


def read_help(output):
    """Each option with its short form, whether it takes a value, and its choices."""
    options = {}
    entry = r"^  (?:(-\w), )?(--[\w-]+)( \[?[^ ]+)?(.*(?:\n {8}.*)*)"
    for short, name, argument, meaning in re.findall(entry, output.decode(), re.MULTILINE):
        choices = re.search(r"\[([^]]*)\]$", meaning)
        options[name] = {"value": "optional" if "[" in argument else bool(argument),
                         "choices": dict.fromkeys(re.findall(r"[\w-]+", choices[1]) if choices else []),
                         "short": dict.fromkeys([short] if short else [])}
    return options


def read_completions(output):
    return dict.fromkeys(line.split("\t")[0] for line in lines(output)[1:])


def read_junit(output):
    return [{**element.attrib, "element": element.tag, "message": None}
            for element in ElementTree.fromstring(output).iter()]


def read_annotations(output):
    return [line.split("::")[1] for line in lines(output) if line.startswith("::error")]


def read_callgrind(output):
    return [line for line in lines(output) if not line.startswith(("desc:", "creator:"))]


def read_dot(output):
    return [line for line in lines(output) if not line.startswith("  label=")]


def read_flame_graph(output):
    return [{"title": frame.findtext("{*}title"), "x": frame.find("{*}rect").get("x"),
             "width": frame.find("{*}rect").get("width")}
            for frame in ElementTree.fromstring(output).findall(".//{*}g[{*}title]")]


def varint(stream):
    number = shift = 0
    while True:
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return number


def protobuf_fields(message):
    """Field number to its values. pprof has only varints and delimited fields."""
    fields = {}
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        key = varint(stream)
        value = varint(stream)
        if key & 7 == 2:
            value = stream.read(value)
        fields.setdefault(key >> 3, []).append(value)
    return fields


def unpacked(values):
    numbers = []
    for value in values:
        if isinstance(value, int):
            numbers.append(value)
            continue
        stream = io.BytesIO(value)
        while stream.tell() < len(value):
            numbers.append(varint(stream))
    return numbers


def read_pprof(output):
    """Each stack of routines with its values, whatever lines they are on. The field numbers are profile.proto's."""
    profile = protobuf_fields(gzip.decompress(output))

    def messages(parent, number):
        return [protobuf_fields(message) for message in parent.get(number, [])]

    def scalar(message, number):
        return message.get(number, [0])[0]

    def text(message, number):
        return profile[6][scalar(message, number)].decode(errors="replace")

    functions = {scalar(function, 1): text(function, 2) for function in messages(profile, 5)}
    files = {text(function, 2): text(function, 4) for function in reversed(messages(profile, 5))}  # a name's first
    names = {scalar(location, 1): functions[scalar(messages(location, 4)[0], 1)] for location in messages(profile, 4)}
    types = [f"{text(kind, 1)} {text(kind, 2)}" for kind in messages(profile, 1)]
    stacks = {}
    for sample in messages(profile, 2):
        stack = tuple(f"{names[location]} {files[names[location]]}" for location in unpacked(sample.get(1, [])))
        values = stacks.setdefault(stack, dict.fromkeys(types, 0))
        for name, value in zip(types, unpacked(sample.get(2, []))):
            values[name] += value
    return [{"stack": list(stack), "values": values} for stack, values in stacks.items()]


def read_for_people(output):
    return {"prints something": True} if output else {}


# The first pattern that a command matches says how its output is read.
READERS = [
    (r"--format json", json.loads),
    (r"sqlite3 -json", lambda output: {"rows": json.loads(output)}),
    (r"--format csv", read_csv),
    (r"--format junit", read_junit),
    (r"--format github", read_annotations),
    (r"--to callgrind", read_callgrind),
    (r"--to dot", read_dot),
    (r"--to flamegraph", read_flame_graph),
    (r"--to pprof", read_pprof),
    (r"--to folded|--layout", lines),
    (r"profkit \w+ --help", read_help),
    (r"profkit complete", read_completions),
]


def read(command, output):
    if not output:
        return {}
    for pattern, reader in READERS:
        if re.search(pattern, command):
            return reader(output)
    return read_for_people(output)
