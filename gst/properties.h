#pragma once

#include "element.h"

namespace dualmic::gst {

// One property for each entry in the method's parameter table, then `profile` and those for messages.
void install_properties(GObjectClass* klass, Method method);

// Changes the element's options. If its state does not allow that, posts a warning and returns false.
bool change_options(Element* element, const std::function<void(Options&)>& edit);

}  // namespace dualmic::gst
