# Delve, built by the machine's Go.
if ! command -v go >/dev/null; then
  echo "Install Go 1.25 or later, and put it on PATH." >&2
  exit 1
fi
cd "$TOOLS"
GOBIN="$(realpath "$TOOLS")/bin" GOFLAGS='' CGO_ENABLED=0 go install github.com/go-delve/delve/cmd/dlv@v1.27.2
# The first debug build compiles the standard library again, which no single test should pay for.
go build -gcflags='all=-N -l' testing os/exec os/signal bufio
