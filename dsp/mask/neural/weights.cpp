#include "mask/neural/weights.h"

#include "core/error.h"

namespace dualmic::neural {
namespace {

constexpr unsigned char built_in_file[] = {
#embed "weights.bin"
};

class Reader {
public:
  explicit Reader(std::string_view file) : rest_(file) { expect("dualmic weights 1", 0); }

  template <int Rows, int Columns>
  void read(const std::string& name, Matrix<Rows, Columns>& array) {
    read_numbers<std::int16_t>(name, Rows, Columns, [&](int row, int column, float number) {
      array[row][column] = number / BandLayer<Rows, Columns>::weight_scale;
    });
  }

  template <class Layer>
  void read(const std::string& name, Layer& layer) {
    using Weight = typename Layer::Weight;
    layer = {};
    read_numbers<Weight>(name, Layer::rows, Layer::columns,
                         [&](int in, int out, Weight weight) { layer.set(in, out, weight); });
  }

  bool at_end() const { return rest_.empty(); }

private:
  template <class Number, class Take>
  void read_numbers(const std::string& name, int rows, int columns, const Take& take) {
    const std::string heading = name + " " + std::to_string(rows) + " " + std::to_string(columns) + " " +
                                std::to_string(8 * sizeof(Number));
    const auto* bytes =
        reinterpret_cast<const std::uint8_t*>(expect(heading, sizeof(Number) * rows * columns));
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column, bytes += sizeof(Number)) {
        take(row, column, static_cast<Number>(bytes[0] | bytes[sizeof(Number) - 1] << 8));
      }
    }
  }

  // Steps over this line and the bytes after it, and returns those.
  const char* expect(const std::string& line, std::size_t bytes) {
    if (!rest_.starts_with(line + "\n") || rest_.size() < line.size() + 1 + bytes) {
      throw Error("the network's weights lack '" + line + "'");
    }
    rest_.remove_prefix(line.size() + 1 + bytes);
    return rest_.data() - bytes;
  }

  std::string_view rest_;
};

}  // namespace

void read_weights(std::string_view file, Weights& weights) {
  Reader reader(file);
  for_each_array([&](const std::string& name, auto& array) { reader.read(name, array); }, weights);
  if (!reader.at_end()) {
    throw Error("the network's weights hold more than this network has");
  }
}

const Weights& built_in_weights() {
  static const Weights& weights = []() -> const Weights& {
    static Weights storage;
    read_weights({reinterpret_cast<const char*>(built_in_file), sizeof built_in_file}, storage);
    return storage;
  }();
  return weights;
}

}  // namespace dualmic::neural
