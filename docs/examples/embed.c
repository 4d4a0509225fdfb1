// An application that embeds dualmic-mvdr, reads its messages and changes its properties while it runs. It
// starts gently, and turns the noise down in earnest once it has heard speech in loud noise.
// Usage: embed INPUT OUTPUT.wav
// Build: cc embed.c $(pkg-config --cflags --libs gstreamer-1.0) -o embed
#include <gst/gst.h>

static void follow_report(GstObject* enhancer, const GstStructure* report) {
  guint64 time = 0;
  double presence = 0;
  double snr = 0;
  gst_structure_get(report, "stream-time", G_TYPE_UINT64, &time, "speech-presence", G_TYPE_DOUBLE, &presence,
                    "snr", G_TYPE_DOUBLE, &snr, NULL);
  const gboolean speech = presence > 0.5;
  g_print("%.1f s: %s\n", (double)time / GST_SECOND, speech ? "speech" : "pause");
  if (speech && snr < 20) {
    g_object_set(enhancer, "max-attenuation", 30.0, NULL);
  }
}

// This runs on the streaming thread, so a change takes effect at once even when a file is processed far
// faster than real time. A live application can as well use gst_bus_add_watch().
static GstBusSyncReply on_message(G_GNUC_UNUSED GstBus* bus, GstMessage* message,
                                  G_GNUC_UNUSED gpointer data) {
  if (gst_message_has_name(message, "dualmic")) {
    follow_report(GST_MESSAGE_SRC(message), gst_message_get_structure(message));
  } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
    // Such as a dead microphone.
    g_autoptr(GError) warning = NULL;
    gst_message_parse_warning(message, &warning, NULL);
    g_printerr("%s\n", warning->message);
  }
  return GST_BUS_PASS;
}

static void set_location(GstElement* pipeline, const char* name, const char* file) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  g_object_set(element, "location", file, NULL);
}

static void run(GstElement* pipeline, GError** error) {
  g_autoptr(GstElement) enhancer = gst_bin_get_by_name(GST_BIN(pipeline), "enhancer");
  g_object_set(enhancer, "max-attenuation", 3.0, "post-messages", TRUE, "interval", 500 * GST_MSECOND, NULL);

  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_bus_set_sync_handler(bus, on_message, NULL, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(end, error, NULL);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 3) {
    g_printerr("Usage: %s INPUT OUTPUT.wav\n", argv[0]);
    return 2;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=input ! decodebin ! dualmic-mvdr name=enhancer ! audioconvert ! wavenc ! filesink "
      "name=output",
      &error);
  if (error == NULL) {
    set_location(pipeline, "input", argv[1]);
    set_location(pipeline, "output", argv[2]);
    run(pipeline, &error);
  }
  if (error != NULL) {
    g_printerr("%s\n", error->message);
    return 1;
  }
  return 0;
}
