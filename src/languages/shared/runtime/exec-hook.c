/*
 * Preloaded into every process of a command such as `make test`. It asks the worker about each program, before it is
 * executed and again once it has loaded, and the worker decides everything. The other side is ../exec-hook.ts.
 *
 * The exec functions also run between vfork and exec, so nothing here allocates or takes a lock.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_VARIABLE "BREAKWATER_EXEC_SOCKET"
#define SHELL "/bin/sh"

typedef char *const words[];
typedef int exec_function(const char *, words, words);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, words,
                           words);

static struct sockaddr_un worker = {.sun_family = AF_UNIX};
static exec_function *real_execve, *real_execvpe;
static spawn_function *real_spawn, *real_spawnp;

/* Another library's constructor may start a program before ours has run. */
static void find_real_functions(void) {
  if (real_spawnp) return;
  real_execve = (exec_function *)dlsym(RTLD_NEXT, "execve");
  real_execvpe = (exec_function *)dlsym(RTLD_NEXT, "execvpe");
  real_spawn = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawn");
  real_spawnp = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawnp");
}

static size_t count(words list) {
  size_t length = 0;
  while (list && list[length]) length++;
  return length;
}

static const char *value_of(const char *prefix, words env) {
  for (; env && *env; env++)
    if (strncmp(*env, prefix, strlen(prefix)) == 0) return *env + strlen(prefix);
  return "";
}

static void send_field(int connection, const char *text) {
  for (size_t left = strlen(text) + 1; left > 0;) {
    ssize_t sent = send(connection, text, left, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return;
    text += sent;
    left -= (size_t)sent;
  }
}

static void send_number(int connection, pid_t number) {
  char digits[16] = "", *first = digits + sizeof digits - 1;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  send_field(connection, first);
}

/* Sends fields that end in NUL, and waits for the worker to close the connection. Returns the answer's length. */
static size_t ask(const char *question, const char *file, words argv, words env, char answer[PATH_MAX]) {
  int saved_errno = errno;
  size_t length = 0;
  int connection = worker.sun_path[0] ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
  if (connection >= 0 && connect(connection, (struct sockaddr *)&worker, sizeof worker) == 0) {
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    /* Yama lets only an ancestor trace, unless a process names another. This covers the worker's debuggers. */
    if (peer.pid > 0 && strcmp(question, "loaded") == 0) prctl(PR_SET_PTRACER, (unsigned long)peer.pid, 0, 0, 0);
    send_field(connection, question);
    /* From another pid namespace the worker has no pid, and ours would name a stranger to it. */
    send_number(connection, peer.pid > 0 ? getpid() : 0);
    send_field(connection, getcwd(answer, PATH_MAX) ? answer : "/");
    send_field(connection, value_of("PATH=", environ));
    send_field(connection, *value_of(SOCKET_VARIABLE "=", env) ? value_of("LD_PRELOAD=", env) : "");
    send_field(connection, file);
    for (; argv && *argv; argv++) send_field(connection, *argv);
    shutdown(connection, SHUT_WR);
    for (;;) {
      ssize_t got = read(connection, answer + length, PATH_MAX - 1 - length);
      if (got > 0) length += (size_t)got;
      else if (got == 0 || errno != EINTR) break;
    }
  }
  if (connection >= 0) close(connection);
  answer[length] = '\0';
  errno = saved_errno;
  return length;
}

/* The worker answers once a debugger has attached, or at once if none is to. */
__attribute__((constructor)) static void on_load(void) {
  char answer[PATH_MAX];
  find_real_functions();
  strncpy(worker.sun_path, value_of(SOCKET_VARIABLE "=", environ), sizeof worker.sun_path - 1);
  ask("loaded", "", NULL, environ, answer);
}

/* Without this, AddressSanitizer refuses to start behind a preloaded library. */
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

/* LeakSanitizer needs ptrace for itself, and fails the program when a debugger has it. */
int __lsan_is_turned_off(void) { return 1; }

/*
 * The worker may answer with a script and the program's full path, with a NUL between them. Then this fills `through`
 * with `/bin/sh SCRIPT PROGRAM ARGUMENTS`, which is to be run instead.
 */
static int is_diverted(const char *question, const char *file, words argv, words env, char *answer, char **through) {
  find_real_functions();
  if (count(argv) == 0 || ask(question, file, argv, env, answer) == 0) return 0;
  through[0] = SHELL;
  through[1] = answer;
  through[2] = answer + strlen(answer) + 1;
  memcpy(through + 3, argv + 1, count(argv) * sizeof *argv);
  return 1;
}

int execve(const char *file, words argv, words env) {
  char answer[PATH_MAX], *through[count(argv) + 3];
  if (is_diverted("exec", file, argv, env, answer, through)) return real_execve(SHELL, through, env);
  return real_execve(file, argv, env);
}

int execvpe(const char *file, words argv, words env) {
  char answer[PATH_MAX], *through[count(argv) + 3];
  if (is_diverted("search", file, argv, env, answer, through)) return real_execve(SHELL, through, env);
  return real_execvpe(file, argv, env);
}

int posix_spawn(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, words argv, words env) {
  char answer[PATH_MAX], *through[count(argv) + 3];
  if (is_diverted("exec", file, argv, env, answer, through))
    return real_spawn(pid, SHELL, actions, attributes, through, env);
  return real_spawn(pid, file, actions, attributes, argv, env);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, words argv, words env) {
  char answer[PATH_MAX], *through[count(argv) + 3];
  if (is_diverted("search", file, argv, env, answer, through))
    return real_spawn(pid, SHELL, actions, attributes, through, env);
  return real_spawnp(pid, file, actions, attributes, argv, env);
}

/* The C library's other forms call its own execve directly, and would pass ours by. */
int execv(const char *file, words argv) { return execve(file, argv, environ); }

int execvp(const char *file, words argv) { return execvpe(file, argv, environ); }

static int exec_list(exec_function *exec, int has_env, const char *file, const char *first, va_list *rest) {
  va_list counting;
  size_t length = 1;
  va_copy(counting, *rest);
  while (va_arg(counting, char *)) length++;
  va_end(counting);
  char *argv[length + 1];
  argv[0] = (char *)first;
  for (size_t index = 1; index <= length; index++) argv[index] = va_arg(*rest, char *);
  return exec(file, argv, has_env ? va_arg(*rest, char **) : environ);
}

#define DEFINE_LIST_FORM(name, exec, has_env)                  \
  int name(const char *file, const char *first, ...) {         \
    va_list rest;                                              \
    va_start(rest, first);                                     \
    int result = exec_list(exec, has_env, file, first, &rest); \
    va_end(rest);                                              \
    return result;                                             \
  }

DEFINE_LIST_FORM(execl, execve, 0)
DEFINE_LIST_FORM(execle, execve, 1)
DEFINE_LIST_FORM(execlp, execvpe, 0)
