# Configures and compiles in $build. An optional part that fails is left out, unless BUILD_OPTIONS
# requires it. Sourced by ./run.

# What a build folder is configured for. Takes Meson options.
settings() {
    echo "$root, Meson $(meson --version), CC=${CC:-} CXX=${CXX:-} FC=${FC:-} $* ${BUILD_OPTIONS:-}"
    sh "$root/kernels/gpu/cards.sh" | cut -d , -f 1 | sort -u
}

is_configured() {
    [ -f "$build/build.ninja" ] && [ "$(cat "$build/run-settings" 2>/dev/null)" = "$(settings "$@")" ]
}

# Takes Meson options besides those given to `configure`.
set_up() {
    rm -rf "$build/meson-private" "$build/build.ninja"
    # shellcheck disable=SC2046,SC2086 # the options are words
    meson setup "$build" "$root" ${prefix:+"--prefix=$prefix"} $options ${BUILD_OPTIONS:-} "$@" \
        $(sed 's/\([^:]*\).*/-D\1=disabled/' "$build/failed-parts.txt") >"$build/setup.log" 2>&1
}

may_leave_out() {
    case ${BUILD_OPTIONS:-} in *"-D$1=enabled"* | *auto_features=enabled*) return 1 ;; esac
    [ -n "$1" ] && ! grep -q "^$1:" "$build/failed-parts.txt"
}

# Takes the part's Meson option, and the log of its failure.
note_failure() {
    cp "$2" "$build/$1-failure.log"
    # The line after Ninja's FAILED is the command, and what follows is the compiler's own.
    cause=$(sed '/^FAILED: /{N;d;}; /^\[[0-9]*\//d; /^ninja: /d' "$2" |
        { grep -i -E 'error|fatal|fault' || echo "it gave no error message"; } | head -n 1 | cut -c -200)
    echo "$1: failed to build ($cause); see $build/$1-failure.log" >>"$build/failed-parts.txt"
}

# A compiler can fail in a way that stops Meson itself. Only trying tells which one it was.
set_up_without_the_culprit() {
    cp "$build/setup.log" "$build/first-setup.log"
    for part in cuda hip mpi_fortran fortran mpi fake_gpu; do
        if may_leave_out $part && set_up "-D$part=disabled"; then
            note_failure $part "$build/first-setup.log"
            return
        fi
    done
    mv "$build/first-setup.log" "$build/setup.log"
    return 1
}

set_up_or_fail() {
    set_up || set_up_without_the_culprit || {
        tail "$build/setup.log" >&2
        fail "could not configure; see $build/setup.log"
    }
}

# Takes Meson options, and sets the build folder up afresh when they or the compilers have changed.
configure() {
    options=$*
    if is_configured "$@" ${prefix:+"$prefix"}; then return; fi
    echo "Configuring in $build" >&2
    mkdir -p "$build"
    : >"$build/failed-parts.txt"
    set_up_or_fail
    settings "$@" ${prefix:+"$prefix"} >"$build/run-settings"
}

# Prints the Meson option of the optional part that the first failed step belongs to, if any.
failed_part() {
    output=$(sed -n 's/^FAILED: \(\[[^]]*\] \)\{0,1\}\([^ ]*\).*/\2/p' "$build/compile.log" | head -n 1)
    rule=$(ninja -C "$build" -t query "$output" 2>/dev/null | sed -n 's/^ *input: //p')
    case "$rule $output" in
    cpp_*) echo fake_gpu ;;
    CUSTOM*cuda*) echo cuda ;;
    CUSTOM*hip*) echo hip ;;
    fortran_*[_/]mpi* | *mpi*.mod) echo mpi_fortran ;;
    fortran_* | *.mod) echo fortran ;;
    *[-_/]mpi*) echo mpi ;;
    *emulated*) echo avx512_emulation ;;
    esac
}

# Takes Ninja's targets. A terminal sees the progress.
compile() {
    until { [ -t 2 ] && ninja -C "$build" "$@" >&2; } || ninja -C "$build" "$@" >"$build/compile.log" 2>&1; do
        part=$(failed_part)
        if ! may_leave_out "$part"; then
            [ -t 2 ] || cat "$build/compile.log" >&2
            fail "could not compile"
        fi
        echo "The optional part $part failed to build; going on without it" >&2
        note_failure "$part" "$build/compile.log"
        set_up_or_fail
    done
}

list_left_out() {
    if grep -q -s . "$build/failed-parts.txt" "$build/left-out.txt"; then
        echo "Left out (to add one, get or mend it, and delete $build):"
        sed -n 's/^./  &/p' "$build/failed-parts.txt" "$build/left-out.txt"
    fi
}
