#!/usr/bin/env python3
"""Runs clang-tidy on the files given, skipping those that have passed with the same inputs.

A pass is an empty file in the user's cache, named by a hash of all that could change the result.
It holds no path of the checkout, so other checkouts share it.
"""

import concurrent.futures
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).resolve()
ROOT = SCRIPT.parent.parent
BUILD = ROOT / "build"
DATABASE = BUILD / "lint" / "compile_commands.json"
PRECOMPILED = re.compile(r" -Winvalid-pch(?: -x c\+\+-header)? -include (?:\"[^\"]+\"|\S+)")
HEADER_SETS = {"test": "/gtest.h", "rpc": "/grpc.h", "common": "/absl/base/config.h"}
PLUGIN_SOURCE = SCRIPT.with_name("skip_system_headers.cc")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tessera" / "tidy"
TIDY = "clang-tidy-19"


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def digest(*texts):
    return hashlib.sha256("\0".join(texts).replace(str(ROOT), "").encode()).hexdigest()


@functools.cache
def file_digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def tool_digest():
    version = output_of(TIDY, "--version").splitlines()[0]
    return digest(version, file_digest(PLUGIN_SOURCE))


def generate_sources():
    """Makes the generated code, such as the protocol's headers, and compiles nothing."""
    output_of("ninja", "-C", BUILD, "build.ninja")
    outputs = output_of("ninja", "-C", BUILD, "-t", "targets", "rule", "CUSTOM_COMMAND")
    code = [name for name in outputs.splitlines() if name.endswith((".h", ".cc", ".inc"))]
    output_of("cmake", "--build", BUILD, "--target", *code)


def write_database():
    """Copies the build's commands, less GCC's precompiled headers, which Clang cannot read."""
    database = json.loads((BUILD / DATABASE.name).read_text())
    for entry in database:
        # Clang refuses a precompiled header that differs from the unit in this option.
        entry["command"] = PRECOMPILED.sub("", entry["command"]) + " -pthread"
    DATABASE.parent.mkdir(exist_ok=True)
    DATABASE.write_text(json.dumps(database))
    return {Path(entry["file"]).resolve(): entry["command"] for entry in database}


def header_for(command, inputs):
    """The set of cmake/PrecompiledHeaders.cmake that suits a unit, if any does."""
    level = "-O0" if "-O0" in command.split() else ""
    for name, sign in HEADER_SETS.items():
        if any(str(path).endswith(sign) for path in inputs):
            return BUILD / "CMakeFiles" / f"tessera_headers_{name}{level}.dir" / "cmake_pch.hxx"
    return None


def precompile(header, commands, folder):
    """Does for Clang what the build does for GCC."""
    words = shlex.split(commands[Path(f"{header}.cxx").resolve()])
    options = [*words[1 : words.index("-o")], "-w", "-fpch-instantiate-templates"]
    result = Path(folder) / f"{header.parent.name}.pch"
    output_of("clang++-19", *options, "-x", "c++-header", header, "-o", result)
    return result


def scan_units():
    """Maps each of the project's translation units to all the files that it reads."""
    scan = output_of(
        "clang-scan-deps-19", f"--compilation-database={DATABASE}", "--format=experimental-full"
    )
    resolve = functools.cache(lambda name: Path(name).resolve())
    units = {}
    for unit in json.loads(scan)["translation-units"]:
        for command in unit["commands"]:
            source = resolve(command["input-file"])
            if not source.is_relative_to(BUILD) or source.parent.name == "Unity":
                units[source] = {resolve(name) for name in command["file-deps"]}
    return units


def units_covering(files, units):
    """The units among `files`, and for each file that those leave out, its lightest includer."""
    chosen = [file for file in files if file in units]
    for file in files:
        includers = [unit for unit, inputs in units.items() if file in inputs]
        if includers and not set(includers) & set(chosen):
            chosen.append(min(includers, key=lambda unit: len(units[unit])))
    return chosen


def pass_marker(unit, command, inputs):
    settings = [folder / ".clang-tidy" for folder in unit.parents if folder.is_relative_to(ROOT)]
    files = inputs | {SCRIPT} | {path for path in settings if path.exists()}
    return CACHE / digest(tool_digest(), command, *sorted(map(file_digest, files)))


def build_plugin():
    plugin = CACHE / f"{tool_digest()}.so"
    if not plugin.exists():
        draft = plugin.with_suffix(f".{os.getpid()}")
        headers = output_of("llvm-config-19", "--includedir").strip()
        options = ["-std=c++20", "-shared", "-fPIC", "-isystem", headers]
        output_of("g++", *options, PLUGIN_SOURCE, "-o", draft)
        draft.rename(plugin)
    return plugin


def check(unit, inputs, marker, plugin, precompiled):
    """Returns the findings, which are empty for a pass."""
    command = [TIDY, "--quiet", f"--load={plugin}", "-p", DATABASE.parent, unit]
    if precompiled:
        command += ["--extra-arg=-include-pch", f"--extra-arg={precompiled}"]
    if any(path.match("rapidjson/document.h") for path in inputs):
        # Clang 19 rejects a function in RapidJSON 1.1 that is never instantiated.
        command.append("--extra-arg=-fdelayed-template-parsing")
        command.append("--extra-arg=-Wno-delayed-template-parsing-in-cxx20")
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        return result.stdout or f"{unit}: {TIDY} failed\n{result.stderr}"
    marker.touch()
    return ""


def main():
    CACHE.mkdir(parents=True, exist_ok=True)
    generate_sources()
    commands = write_database()
    units = scan_units()
    chosen = units_covering([Path(name).resolve() for name in sys.argv[1:]], units)
    markers = {unit: pass_marker(unit, commands[unit], units[unit]) for unit in chosen}
    stale = [unit for unit in chosen if not markers[unit].exists()]
    print(f"clang-tidy: {len(stale)} to check, {len(chosen) - len(stale)} unchanged", flush=True)

    plugin = build_plugin()
    failures = 0
    pool = concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as folder, pool:
        headers = {unit: header_for(commands[unit], units[unit]) for unit in stale}
        wanted = set(filter(None, headers.values()))
        made = {header: pool.submit(precompile, header, commands, folder) for header in wanted}

        def check_unit(unit):
            precompiled = made[headers[unit]].result() if headers[unit] else None
            return check(unit, units[unit], markers[unit], plugin, precompiled)

        for findings in pool.map(check_unit, stale):
            print(findings, end="", flush=True)
            failures += bool(findings)
    return f"clang-tidy: {failures} failed" if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.output[-4000:]}\n{error.cmd[0]} failed")
