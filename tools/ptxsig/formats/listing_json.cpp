#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "formats/listing.hpp"
#include "formats/params_cache.hpp"
#include "formats/type_json.hpp"
#include "ptxsig/json.hpp"
#include "ptxsig/parallel.hpp"
#include "ptxsig/resources.hpp"
#include "terminal.hpp"

namespace ptxsig::command {
namespace {

// The document is a run of these, so that any thread can write any stretch of it.
struct Piece {
  enum class Part : std::uint8_t { head, kernel, tail };
  Part part;
  bool follows_sibling;
  const Image* image;
  const Entry* entry = nullptr;
  const Kernel* refined = nullptr;
  const Listed* listed = nullptr;
};

class PieceWriter {
 public:
  explicit PieceWriter(const Request& request) : gpu_(request.gpu), host_(request.options.host) {}

  std::string_view write(std::span<const Piece> pieces) {
    json_.restart(pieces.front().follows_sibling);
    for (const Piece& piece : pieces) {
      if (piece.part == Piece::Part::head) write_head(*piece.image);
      if (piece.part == Piece::Part::kernel) write_kernel(piece);
      if (piece.part == Piece::Part::tail) write_tail(*piece.image, *piece.listed);
    }
    return json_.text();
  }

 private:
  void write_head(const Image& image) {
    json_.line(1).begin_object().field("source", image.source).field_if_set("member", image.member);
    json_.field("kind", to_string(image.kind)).field_or_null("version", to_string(image.version));
    json_.field_or_null("target", to_string(image.target)).field_or_null("address_size", image.address_size);
    json_.key("kernels").begin_array();
  }

  void write_tail(const Image& image, const Listed& listed) {
    json_.end_array().line(2).key("variables").begin_array();
    for (const Variable& variable : image.variables) {
      json_.line(3).begin_object().field("symbol", variable.symbol).field("name", source_name(variable.symbol));
      json_.field("space", to_string(variable.space))
          .field_or_null("size", variable.size)
          .field_or_null("align", variable.align);
      json_.field("linkage", to_string(variable.linkage)).field("managed", variable.managed);
      if (const TypeRef type = listed.type_of({&image, &variable})) {
        write_host_type(json_.key("host").begin_object(), *type);
        json_.end_object();
      }
      json_.end_object();
    }
    json_.end_array().end_object();
  }

  void write_kernel(const Piece& piece) {
    const Definition definition{piece.image, piece.entry};
    const Signature signature =
        piece.refined != nullptr ? piece.refined->signature_in(definition, gpu_) : describe(definition, gpu_, host_);
    json_.line(2).begin_object().field("symbol", signature.symbol).field("name", signature.name);
    json_.key("linkage").literal(to_string(piece.entry->linkage)).field("size", signature.size);
    write_bounds(json_, signature.bounds);
    write_resources(definition);
    json_.key("params").raw(lists_.text_of(signature.params, [&](std::string& text) {
      list_.restart();
      write_params(list_, signature.params);
      text = list_.text();
    }));
    if (signature.convention != Convention::cuda) write_convention(signature, *piece.image);
    if (!signature.hidden_params.empty()) write_params(json_.key("hidden_params"), signature.hidden_params);
    if (!signature.size) {
      json_.key("layouts").begin_array();
      for (const FamilyLayout& layout : signature.layouts) {
        json_.line(3).begin_object().field("family", layout.family).array_field("offsets", layout.offsets);
        json_.field("size", layout.size).end_object();
      }
      json_.end_array();
    }
    json_.end_object();
  }

  void write_resources(const Definition& definition) {
    const Resources& resources = definition.entry->resources;
    json_.field_if_set("tile", definition.entry->is_tile).key("resources").begin_object();
    if (resources.static_shared) json_.field("static_shared", resources.static_shared);
    if (resources.registers) json_.field("registers", resources.registers);
    if (resources.local) json_.field("local", resources.local);
    if (resources.stack) json_.field("stack", resources.stack);
    if (const auto threads = largest_block(definition, gpu_)) json_.field("largest_block", threads);
    json_.end_object();
  }

  void write_convention(const Signature& signature, const Image& image) {
    json_.line(3)
        .key("convention")
        .literal(to_string(signature.convention))
        .field_if_set("scratch_slots", signature.scratch_slots);
    if (image.triton) json_.field("dynamic_shared", image.triton->shared);
    if (signature.convention != Convention::numba) return;
    json_.key("arguments").begin_array();
    for (const Argument& argument : signature.arguments)
      json_.begin_object().field("type", argument.type).field("first_slot", argument.first_slot).end_object();
    json_.end_array();
  }

  void write_params(JsonWriter& json, std::span<const Param> params) {
    json.begin_array();
    for (const Param& param : params) {
      const PtxForm& declared = param.ptx;
      json.line(3).begin_object().field_or_null("name", param.name).key("ptx_type");
      if (declared.type.name.empty()) json.null();
      if (!declared.type.name.empty()) json.literal(declared.type.name);
      json.field_if_set("array_length", declared.array_length)
          .field_if_set("lanes", declared.lanes > 1 ? declared.lanes : 0);
      if (declared.points_to != Space::none) json.key("ptr").literal(to_string(declared.points_to));
      json.field("offset", param.offset).field("size", param.size).field_or_null("align", param.align);
      json.field_if_set("unused", param.access.is_unused).field_if_set("written", param.access.is_written);
      json.field_if_set("access_align", param.access.align).field_if_set("stride", param.access.stride);
      json.key("host").raw(host_text(param)).end_object();
    }
    json.end_array();
  }

  // Most parameters share a few types.
  std::string_view host_text(const Param& param) {
    WrittenType& host = hosts_[std::hash<const Type*>()(param.type.get()) % hosts_.size()];
    if (host.type != param.type || host.evidence != param.evidence) {
      host.type = param.type;
      host.evidence = param.evidence;
      host.json.restart();
      write_host_type(host.json.begin_object(), *param.type);
      host.json.field_or_null("direction", to_string(direction(*param.type)))
          .key("evidence")
          .literal(to_string(param.evidence))
          .end_object();
    }
    return host.json.text();
  }

  struct WrittenType {
    TypeRef type;
    Evidence evidence = Evidence::ptx;
    JsonWriter json;
  };

  Arch gpu_;
  Host host_;
  JsonWriter json_;
  JsonWriter list_;
  ParamsCache lists_;
  std::array<WrittenType, 251> hosts_;
};

void add_pieces(const Listed& listed, std::vector<Piece>& pieces) {
  std::unordered_map<const Entry*, const Kernel*> chosen;
  if (listed.kernels) {
    for (const Kernel& kernel : *listed.kernels) {
      for (const Definition& definition : kernel.definitions()) chosen.emplace(definition.entry, &kernel);
    }
  }
  for (const Image& image : listed.module->images()) {
    pieces.push_back({Piece::Part::head, !pieces.empty(), &image});
    for (const Entry& entry : image.entries) {
      const auto found = listed.kernels ? chosen.find(&entry) : chosen.end();
      if (listed.kernels && found == chosen.end()) continue;
      pieces.push_back({Piece::Part::kernel, pieces.back().part == Piece::Part::kernel, &image, &entry,
                        listed.kernels ? found->second : nullptr});
    }
    pieces.push_back({.part = Piece::Part::tail, .follows_sibling = false, .image = &image, .listed = &listed});
  }
}

std::string ending(std::span<const Listed> listing) {
  JsonWriter json;
  json.closing_line(0).end_array().key("unread_images").begin_array();
  for (const Listed& listed : listing) {
    for (const UnreadImage& image : listed.module->unread_images()) {
      json.line(1).begin_object().field("source", listed.module->source()).field("member", image.member);
      json.field_or_null("target", to_string(image.target)).field("reason", image.reason).end_object();
    }
  }
  return std::string(json.end_array().end_object().closing_line(0).text());
}

}  // namespace

void print_listing_json(std::span<const Listed> listing, const Options& options) {
  constexpr std::size_t batch_size = 96;
  std::vector<Piece> pieces;
  for (const Listed& listed : listing) add_pieces(listed, pieces);

  print(R"({"schema": 1, "modules": [)");
  std::vector<std::unique_ptr<PieceWriter>> writers(worker_count());
  const auto write_batch = [&](std::size_t batch, std::size_t worker) {
    if (!writers[worker]) writers[worker] = std::make_unique<PieceWriter>(options.request);
    const std::span<const Piece> rest = std::span(pieces).subspan(batch * batch_size);
    return writers[worker]->write(rest.first(std::min(rest.size(), batch_size)));
  };
  parallel_in_order((pieces.size() + batch_size - 1) / batch_size, write_batch, print);
  print(ending(listing));
}

}  // namespace ptxsig::command
