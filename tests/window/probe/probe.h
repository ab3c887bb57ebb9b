/* A library that driver.py preloads into the program, to see what cannot be seen from outside. */
#pragma once

#include <gtk/gtk.h>
#include <jansson.h>

/* The function that one of ours stands in front of. */
#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

/* settle.c. Calls `done` once all input so far has been handled, laid out and drawn. */
void settle_init(void);
void settle(GSourceOnceFunc done, gpointer data);

/* tree.c. The accessible object at `path` and what shows in it, or null if it has gone:
 * [path, role, name, description, text, the low word of its states, children] */
json_t *tree_read(const char *path);
/* Its x, y, width and height in its window, or null. */
json_t *tree_read_box(const char *path);

/* census.c. The type names of windows and Ks objects that are alive: all but the application, or
 * only the widgets that belong to no open window. */
void census_init(void);
json_t *census_list_all(void);
json_t *census_list_closed(void);
