/* Hands a script on stdin to warm_python.py, with this process's streams, folder and environment. Anything else goes to the real Python. */
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int argc, char **argv, char **environment) {
  struct sockaddr_un address = {AF_UNIX, "/run/warm-python"};
  int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (argc > 1 || connect(server, (struct sockaddr *)&address, sizeof address)) {
    argv[0] = "/usr/bin/python3";
    return execv(argv[0], argv);
  }
  static char text[65536];
  size_t length = 0;
  for (; *environment && length + strlen(*environment) < sizeof text; environment++)
    length = stpcpy(text + length, *environment) + 1 - text;
  int files[] = {0, 1, 2, open(".", O_RDONLY)};
  union { struct cmsghdr header; char space[CMSG_SPACE(sizeof files)]; } control = {{CMSG_LEN(sizeof files), SOL_SOCKET, SCM_RIGHTS}};
  memcpy(CMSG_DATA(&control.header), files, sizeof files);
  struct iovec data = {text, length};
  struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  unsigned char status = 255;
  if (sendmsg(server, &message, 0) < 0 || read(server, &status, 1) != 1) return 255;
  return status;
}
