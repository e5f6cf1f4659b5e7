# Stands in as cargo's runner: writes down how the program would be run, instead of running it.
# The fields end in NUL: the folder, the number of words, the words, then the environment.
set -e
{
  printf '%s\0' "$PWD" "$#" "$@"
  env -0
} >"${0%/*}/command-$$"
