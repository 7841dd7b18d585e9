# Writes MANUAL: the template, with the help of each of TOOL's commands.

function(help_of result)
  execute_process(COMMAND ${TOOL} ${ARGN} --help OUTPUT_VARIABLE text
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX MATCH "Subcommands:(\n  [^\n]*)*" listing "${overview}")
string(REGEX MATCHALL "\n  [^ \n]+" names "${listing}")
foreach(name IN LISTS names)
  string(STRIP "${name}" name)
  help_of(text ${name})
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "\n" "\n\\&" text "${text}")
  string(APPEND COMMANDS ".SS dp\\-hybrid ${name}\n.nf\n${text}\n.fi\n")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/dp-hybrid.1.in ${MANUAL} @ONLY)
