#pragma once

#include <gst/gst.h>

#include <memory>

namespace dualmic::gst {

struct Unref {
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstElement* element) const { gst_object_unref(element); }
  void operator()(GstPad* pad) const { gst_object_unref(pad); }
  void operator()(GstBus* bus) const { gst_object_unref(bus); }
};

// Holds one reference.
template <class T>
using Owned = std::unique_ptr<T, Unref>;

}  // namespace dualmic::gst
