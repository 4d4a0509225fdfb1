// Records a camera and two back-to-back microphones to MP4, and turns from the scene to the person who
// holds the camera half way through the take.
// Usage: record-video OUTPUT.mp4 SECONDS [VIDEO-SOURCE AUDIO-SOURCE]
// Build: cc record-video.c $(pkg-config --cflags --libs gstreamer-1.0) -o record-video
#include <gst/gst.h>

// The AAC encoder puts this many samples before the sound, and mp4mux does not tell players to skip them.
enum { rate = 48000, aac_priming = 1024 };

typedef struct {
  GstClockTime duration;
  gboolean turned, ended;
} Take;

// An application would turn when its user switches cameras. Properties can be set from any thread.
static GstPadProbeReturn follow_take(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
  Take* take = data;
  GstElement* filter = GST_PAD_PARENT(pad);
  const GstClockTime now = GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(info));
  if (!take->turned && now >= take->duration / 2) {
    take->turned = TRUE;
    gst_util_set_object_arg(G_OBJECT(filter), "look", "rear");
  }
  if (!take->ended && now >= take->duration) {
    take->ended = TRUE;
    gst_element_post_message(filter, gst_message_new_application(NULL, gst_structure_new_empty("stop")));
  }
  return GST_PAD_PROBE_OK;
}

static GstPad* pad_of(GstElement* pipeline, const char* element_name, const char* pad_name) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), element_name);
  return gst_element_get_static_pad(element, pad_name);
}

static void record(GstElement* pipeline, const char* file, Take* take, GError** error) {
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_object_set(sink, "location", file, NULL);
  g_autoptr(GstPad) sound = pad_of(pipeline, "filter", "sink");
  gst_pad_add_probe(sound, GST_PAD_PROBE_TYPE_BUFFER, follow_take, take, NULL);
  // The filter keeps timestamps true, so only the encoder's delay has to be matched.
  g_autoptr(GstPad) picture = pad_of(pipeline, "picture", "src");
  gst_pad_set_offset(picture, aac_priming * GST_SECOND / rate);

  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (gboolean done = FALSE; !done;) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
        bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_APPLICATION | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    done = GST_MESSAGE_TYPE(message) != GST_MESSAGE_APPLICATION;
    if (!done) {
      // An MP4 file is complete only once the end of the stream has passed through the muxer.
      gst_element_send_event(pipeline, gst_event_new_eos());
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      gst_message_parse_error(message, error, NULL);
    }
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  const double seconds = argc == 3 || argc == 5 ? g_ascii_strtod(argv[2], NULL) : 0;
  if (seconds <= 0) {
    g_printerr("Usage: %s OUTPUT.mp4 SECONDS [VIDEO-SOURCE AUDIO-SOURCE]\n", argv[0]);
    return 2;
  }
  Take take = {.duration = (GstClockTime)(seconds * GST_SECOND)};
  g_autofree char* description = g_strdup_printf(
      "mp4mux name=mux movie-timescale=%d ! filesink name=sink "
      "%s ! queue ! videoconvert ! video/x-raw,format=I420 ! x264enc tune=zerolatency speed-preset=veryfast "
      "! queue name=picture ! mux. "
      "%s ! audio/x-raw,channels=2,rate=%d ! queue ! backtoback-spatialfilter name=filter look=front "
      "! audioconvert ! avenc_aac bitrate=128000 ! queue ! mux.",
      rate, argc == 5 ? argv[3] : "v4l2src", argc == 5 ? argv[4] : "pulsesrc", rate);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(description, &error);
  if (error == NULL) {
    record(pipeline, argv[1], &take, &error);
  }
  if (error != NULL) {
    g_printerr("%s\n", error->message);
    return 1;
  }
  return 0;
}
