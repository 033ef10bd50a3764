// Fills two tables in memory, then indexes, joins, sorts and changes them.
#include <stdio.h>

#include "sqlite3.h"

static const char statements[] =
    "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER, note TEXT);"
    "WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 5000)"
    "  INSERT INTO customers SELECT id, printf('c%05d', id * 7919 % 10007), id % 7 FROM ids;"
    "WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 100000)"
    "  INSERT INTO orders"
    "  SELECT id, 1 + id * 104729 % 5000, id * id % 9973, hex(id * 31 % 4099) FROM ids;"
    "CREATE INDEX by_customer ON orders(customer, cents);"
    "SELECT region, count(*), sum(cents) FROM orders JOIN customers ON customers.id = customer"
    "  GROUP BY region ORDER BY region;"
    "SELECT name, total, rank() OVER (ORDER BY total DESC) AS place FROM customers"
    "  JOIN (SELECT customer, sum(cents) AS total FROM orders GROUP BY customer) ON id = customer"
    "  ORDER BY place, name LIMIT 5;"
    "UPDATE orders SET cents = cents + 1 WHERE note LIKE '%33%';"
    "DELETE FROM orders WHERE cents % 3 = 0;"
    "SELECT count(DISTINCT note), round(avg(cents), 2) FROM orders;";

static int print_row(void *out, int width, char **cells, char **headings) {
  for (int column = 0; column < width; column++)
    fprintf(out, "%s%c", cells[column], column + 1 < width ? '|' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *database;
  if (sqlite3_open(":memory:", &database) != SQLITE_OK ||
      sqlite3_exec(database, statements, print_row, stdout, NULL) != SQLITE_OK) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return 1;
  }
  return sqlite3_close(database);
}
