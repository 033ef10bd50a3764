// Runs a script that works the interpreter, the collector and the string library.
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

static const char source[] =
    "local function queens(row, size, columns, rising, falling)\n"
    "  if row > size then return 1 end\n"
    "  local found = 0\n"
    "  for column = 1, size do\n"
    "    local up, down = row + column, row - column + size\n"
    "    if not (columns[column] or rising[up] or falling[down]) then\n"
    "      columns[column], rising[up], falling[down] = true, true, true\n"
    "      found = found + queens(row + 1, size, columns, rising, falling)\n"
    "      columns[column], rising[up], falling[down] = false, false, false\n"
    "    end\n"
    "  end\n"
    "  return found\n"
    "end\n"
    "print('queens', queens(1, 10, {}, {}, {}))\n"
    "local function tree(depth)\n"
    "  return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)}\n"
    "end\n"
    "local function nodes(node) return node[1] and 1 + nodes(node[1]) + nodes(node[2]) or 1 end\n"
    "local total = 0\n"
    "for _ = 1, 30 do total = total + nodes(tree(12)) end\n"
    "print('nodes', total)\n"
    "local words = {}\n"
    "for index = 1, 50000 do words[index] = ('w%x'):format(index * 7919 % 65521) end\n"
    "table.sort(words)\n"
    "print('words', words[1], select(2, table.concat(words, ' '):gsub('%d%a', string.upper)))\n"
    "local area = 0\n"
    "for step = 0, 999999 do area = area + math.sqrt(1 - (step / 1e6) ^ 2) end\n"
    "print('pi', ('%.4f'):format(4 * area / 1e6))\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  int failed = luaL_dostring(lua, source);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return failed;
}
