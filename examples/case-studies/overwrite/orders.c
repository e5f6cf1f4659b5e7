#include <stdio.h>

struct order {
    char code[8];
    int quantity;
};

static struct order order = {.quantity = 12};

static void set_code(char *code, const char *text) {
    while (*text)
        *code++ = *text++;
    *code = '\0';
}

int main(void) {
    set_code(order.code, "NUT-M4");
    set_code(order.code, "BOLT-M10");
    printf("%d of %s\n", order.quantity, order.code);
    return 0;
}
