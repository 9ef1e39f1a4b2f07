# Finds Meson, Ninja and the packages of the Python tests, or puts them in the checkout.
# Sourced by ./run.

tools=$root/.tools

# Takes the least version of Meson.
have_tools() {
    command -v ninja >/dev/null && printf '%s\n' "$1" "$(meson --version 2>/dev/null)" | sort -VC
}

# Before 1.6, Meson drives neither ifx nor flang, and finds no MPI but Open MPI.
needs_recent_meson() {
    if [ -n "${FC:-}" ] && ! $FC --version 2>&1 | grep -q '^GNU'; then return; fi
    command -v "${MPICC:-mpicc}" >/dev/null && ! "${MPICC:-mpicc}" --showme:version >/dev/null 2>&1
}

# Takes a folder, and pip's requirements.
download() {
    pip_python=python3
    if ! python3 -m pip --version >/dev/null 2>&1; then
        python3 -m venv "$tools/venv" || return
        pip_python=$tools/venv/bin/python
    fi
    "$pip_python" -m pip install --quiet --retries 1 --upgrade --target "$@"
}

download_tools() {
    echo "Installing Meson and Ninja into $tools"
    # Not the latest: 1.13 cannot drive flang 19.
    download "$tools" 'meson==1.9.*' ninja
}

quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

# Takes a program's name and a line of shell, and puts that program first on the PATH.
add_command() {
    folder=$build/commands/$1
    mkdir -p "$folder"
    printf '#!/bin/sh\n%s\n' "$2" >"$folder/$1"
    chmod +x "$folder/$1"
    export PATH="$folder:$PATH"
}

find_tools() {
    if needs_recent_meson; then wanted=1.6; else wanted=1.0; fi
    if have_tools $wanted; then return; fi
    if [ -x "$tools/bin/ninja" ] || download_tools >&2; then
        export PATH="$tools/bin:$PATH" PYTHONPATH="$tools${PYTHONPATH:+:$PYTHONPATH}"
        # Unlike Meson's own script, this still works once the checkout has moved.
        add_command meson 'exec python3 -m mesonbuild.mesonmain "$@"'
    elif ! have_tools 1.0; then
        fail "could not download Meson and Ninja, which takes a network and Python 3.7 or later" \
            "as python3; or put them on the PATH (Debian: meson)"
    fi
}

missing_test_packages() {
    for package in numpy pytest hypothesis; do
        python3 -c "import $package" 2>/dev/null || echo $package
    done
}

# Without them, the build leaves the Python tests out and says so.
find_test_packages() {
    case ${BUILD_OPTIONS:-} in
    *python_tests=enabled* | *python_tests=auto*) ;;
    *python_tests=disabled* | *auto_features=disabled*) return ;;
    esac
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || return 0
    [ -n "$(missing_test_packages)" ] || return 0
    # Tests set PYTHONPATH for themselves, so it is python3 that must add the folder.
    packages=$tools/$(python3 -c 'import sys; print(sys.implementation.cache_tag)')
    add_command python3 "PYTHONPATH=\${PYTHONPATH:+\$PYTHONPATH:}$(quoted "$packages") \\
        exec $(quoted "$(command -v python3)") \"\$@\""
    missing=$(missing_test_packages)
    # shellcheck disable=SC2086 # the names are words
    if [ -n "$missing" ]; then
        echo Installing $missing into "$packages" >&2
        download "$packages" $missing >&2 || return 0
    fi
    # The folder may have been set up without them.
    if grep -q -s 'tests of the Python package' "$build/left-out.txt"; then rm -f "$build/run-settings"; fi
}
