// The abstract base of both elements: GStreamer's side of a Stream.
#pragma once

#include <gst/base/gstbasetransform.h>

#include <exception>
#include <memory>
#include <string>

#include "options.h"

namespace dualmic::gst {

class Stream;

struct ElementState {
  explicit ElementState(Method method);
  ~ElementState();
  ElementState(const ElementState&) = delete;
  ElementState& operator=(const ElementState&) = delete;

  SharedOptions options;
  std::atomic<GstClockTime> latency = 0;
  std::unique_ptr<Stream> stream;  // from PAUSED up
};

struct Element {
  GstBaseTransform parent;
  ElementState* state;
};

// All that sets one element apart from the other.
struct ElementKind {
  Method method;
  const char* type_name;
  const char* long_name;
  const char* description;
};

struct ElementClass {
  GstBaseTransformClass parent;
  const ElementKind* kind;
  GstDebugCategory* debug;
};

// Registers the type, so call it once for each kind, which must last as long as the process.
GType define_element(const ElementKind& kind);

inline Element* as_element(void* object) { return static_cast<Element*>(object); }
inline const ElementClass& class_of(const Element* element) {
  return *reinterpret_cast<const ElementClass*>(G_OBJECT_GET_CLASS(element));
}

void post_warning(Element* element, const std::string& text);
void post_error(Element* element, const char* text);

// Keeps exceptions out of GStreamer: one becomes an error on the bus, and the result is false.
template <class Action>
bool guarded(Element* element, const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    post_error(element, error.what());
    return false;
  }
}

}  // namespace dualmic::gst
