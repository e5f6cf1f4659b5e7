# The variables for the project's own Wine prefix. `wineserver --kill` ends the processes of that prefix, and no others.
WINEPREFIX="$(realpath .tools)/windows/prefix"
# Without mscoree and mshtml, Wine does not offer to download Mono and Gecko.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=' LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY

# Debian's Wine 8.0 has no preloader, so now and then Linux puts a process's heap where Windows needs a page, and that
# process dies with "failed to map the shared user data". Some containers forbid turning the random layout off.
WINE=(wine)
# shellcheck disable=SC2034 # The scripts that source this use it.
if setarch --addr-no-randomize true 2>/dev/null; then WINE=(setarch --addr-no-randomize wine); fi
