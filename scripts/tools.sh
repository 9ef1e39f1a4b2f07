# Finds Meson and Ninja, or puts them in the checkout. Sourced by ./run.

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

download_tools() {
    echo "Installing Meson and Ninja into $tools"
    pip_python=python3
    if ! python3 -m pip --version >/dev/null 2>&1; then
        python3 -m venv "$tools/venv" || return
        pip_python=$tools/venv/bin/python
    fi
    # Not the latest: 1.13 cannot drive flang 19.
    "$pip_python" -m pip install --quiet --retries 1 --upgrade --target "$tools" 'meson==1.9.*' ninja
}

find_tools() {
    if needs_recent_meson; then wanted=1.6; else wanted=1.0; fi
    if have_tools $wanted; then return; fi
    if [ -x "$tools/bin/ninja" ] || download_tools >&2; then
        export PATH="$tools/bin:$PATH" PYTHONPATH="$tools${PYTHONPATH:+:$PYTHONPATH}"
        # Unlike Meson's own script, this still works once the checkout has moved.
        meson() { python3 -m mesonbuild.mesonmain "$@"; }
    elif ! have_tools 1.0; then
        fail "could not download Meson and Ninja, which takes a network and Python 3.7 or later" \
            "as python3; or put them on the PATH (Debian: meson)"
    fi
}
