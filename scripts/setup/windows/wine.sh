# The variables for the project's own Wine prefix. `wineserver --kill` ends the processes of that prefix, and no others.
WINEPREFIX="$(realpath .tools)/windows/prefix"
# Without mscoree and mshtml, Wine does not offer to download Mono and Gecko.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=' LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY
