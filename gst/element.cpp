#include "element.h"

#include <utility>

#include "caps.h"
#include "presets.h"
#include "properties.h"
#include "settings/parameters.h"
#include "stream.h"

#define GST_CAT_DEFAULT (class_of(element).debug)

namespace dualmic::gst {
namespace {

GstBaseTransformClass* parent_class() {
  return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

bool start(Element* element) {
  element->state->options.set_frozen(true);
  try {
    element->state->stream = std::make_unique<Stream>(element);
    return true;
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, RESOURCE, SETTINGS, ("%s", error.what()), (nullptr));
    return false;
  }
}

void stop(ElementState& state) {
  state.stream.reset();
  state.latency = 0;
  state.options.set_frozen(false);
}

// The base class's own start() comes after the sink pad has opened, when a running upstream may have sent
// events.
GstStateChangeReturn change_state(GstElement* base, GstStateChange change) {
  Element* element = as_element(base);
  const bool starting = change == GST_STATE_CHANGE_READY_TO_PAUSED;
  const GstStateChangeReturn result = !starting || start(element)
                                          ? GST_ELEMENT_CLASS(parent_class())->change_state(base, change)
                                          : GST_STATE_CHANGE_FAILURE;
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY || (starting && result == GST_STATE_CHANGE_FAILURE)) {
    stop(*element->state);
  }
  return result;
}

gboolean set_caps(GstBaseTransform* base, GstCaps* input, GstCaps* output) {
  Element* element = as_element(base);
  GST_INFO_OBJECT(element, "from %" GST_PTR_FORMAT " to %" GST_PTR_FORMAT, input, output);
  return static_cast<gboolean>(guarded(element, [&] {
    Stream& stream = *element->state->stream;
    stream.set_format(audio_info(input), audio_info(output).channels);
    if (element->state->latency.exchange(stream.latency()) != stream.latency()) {
      gst_element_post_message(GST_ELEMENT(element), gst_message_new_latency(GST_OBJECT(element)));
    }
  }));
}

GstFlowReturn generate_output(GstBaseTransform* base, GstBuffer** output) {
  const Owned<GstBuffer> input(std::exchange(base->queued_buf, nullptr));
  if (!input) {
    return GST_FLOW_OK;
  }
  Element* element = as_element(base);
  GstFlowReturn result = GST_FLOW_ERROR;
  guarded(element, [&] { result = element->state->stream->process(input.get(), output); });
  return result;
}

gboolean sink_event(GstBaseTransform* base, GstEvent* event) {
  Element* element = as_element(base);
  // Other events arrive outside the streaming thread, and none of them concerns the stream.
  if (GST_EVENT_IS_SERIALIZED(event) != 0) {
    guarded(element, [&] { element->state->stream->before_event(event); });
  }
  return parent_class()->sink_event(base, event);
}

gboolean src_event(GstBaseTransform* base, GstEvent* event) {
  // The base class would drop late audio.
  return GST_EVENT_TYPE(event) == GST_EVENT_QOS ? gst_pad_push_event(base->sinkpad, event)
                                                : parent_class()->src_event(base, event);
}

gboolean query(GstBaseTransform* base, GstPadDirection direction, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_SCHEDULING) {
    // Whatever upstream offers, a delayed stream cannot be pulled from at an offset.
    gst_query_add_scheduling_mode(query, GST_PAD_MODE_PUSH);
    return TRUE;
  }
  if (parent_class()->query(base, direction, query) == FALSE) {
    return FALSE;
  }
  if (direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    const GstClockTime own = as_element(base)->state->latency;
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    gst_query_set_latency(query, live, least + own, GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
  }
  return TRUE;
}

void finalize(GObject* object) {
  delete as_element(object)->state;
  G_OBJECT_CLASS(parent_class())->finalize(object);
}

void init_base_class(gpointer klass, gpointer /*data*/) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  auto* transform = static_cast<GstBaseTransformClass*>(klass);
  install_negotiation(transform);
  transform->set_caps = set_caps;
  transform->generate_output = generate_output;
  transform->sink_event = sink_event;
  transform->src_event = src_event;
  transform->query = query;
}

void init_instance(GTypeInstance* instance, gpointer klass) {
  Element* element = as_element(instance);
  element->state = new ElementState(static_cast<ElementClass*>(klass)->kind->method);
  gst_base_transform_set_passthrough(&element->parent, FALSE);
}

void init_concrete_class(gpointer klass, gpointer data) {
  auto& element_class = *static_cast<ElementClass*>(klass);
  const auto& kind = *static_cast<const ElementKind*>(data);
  element_class.kind = &kind;
  GST_DEBUG_CATEGORY_INIT(element_class.debug, method_name(kind.method), 0, kind.long_name);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), kind.long_name, "Filter/Effect/Audio",
                                        kind.description, "The dualmic project");
  install_properties(G_OBJECT_CLASS(klass), kind.method);
}

GType base_type() {
  static const GType type = [] {
    const GType defined =
        g_type_register_static_simple(GST_TYPE_BASE_TRANSFORM, "GstDualmicElement", sizeof(ElementClass),
                                      init_base_class, sizeof(Element), init_instance, G_TYPE_FLAG_ABSTRACT);
    implement_presets(defined);
    return defined;
  }();
  return type;
}

}  // namespace

ElementState::ElementState(Method method) : options(method) {}
ElementState::~ElementState() = default;

GType define_element(const ElementKind& kind) {
  const GTypeInfo info{.class_size = sizeof(ElementClass),
                       .class_init = init_concrete_class,
                       .class_data = &kind,
                       .instance_size = sizeof(Element)};
  return g_type_register_static(base_type(), kind.type_name, &info, GTypeFlags{});
}

void post_warning(Element* element, const std::string& text) {
  GST_ELEMENT_WARNING(element, STREAM, FAILED, ("%s", text.c_str()), (nullptr));
}

void post_error(Element* element, const char* text) {
  GST_ELEMENT_ERROR(element, STREAM, FORMAT, ("%s", text), (nullptr));
}

}  // namespace dualmic::gst
