#include "reports/html.h"

#include "reports/page_data.h"
#include "reports/templates.h"

namespace dp {

std::string renderHtml(const Findings& findings) {
  std::string data;
  // Only `<` can end a script element or open a comment in one, and JSON has it only in strings.
  for (const char byte : renderPageData(findings)) {
    if (byte == '<')
      data += "\\u003c";
    else
      data += byte;
  }
  return fillTemplate(pageTemplate(), {{"data", std::move(data)}});
}

} // namespace dp
