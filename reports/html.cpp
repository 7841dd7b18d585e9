#include "reports/html.h"

#include "reports/json.h"
#include "reports/page_template.h"

namespace dp {

std::string renderHtml(const Findings& findings) {
  constexpr std::string_view kSlot = "{{data}}";
  const std::string_view page = pageTemplate();
  const std::size_t slot = page.find(kSlot);

  std::string html(page.substr(0, slot));
  // Only `<` can end a script element or open a comment in one, and JSON has it only in strings.
  for (const char byte : renderPageData(findings)) {
    if (byte == '<')
      html += "\\u003c";
    else
      html += byte;
  }
  html += page.substr(slot + kSlot.size());
  return html;
}

} // namespace dp
