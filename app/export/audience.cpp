#include "export/audience.hpp"

#include "data/document.hpp"
#include "plan/architectures.hpp"
#include "plan/simulated_devices.hpp"

namespace gpuprim {
namespace {

/// The model that a profile was tuned on, if it names one.
std::optional<Device> model_of_profile(const std::string& path) {
  if (path.empty()) return std::nullopt;
  const Node root = read_document(path);
  const Node* named = root.find("device");
  if (named == nullptr) return std::nullopt;
  Device model;
  model.vendor_id = named->at("vendor_id").number(0, 0xFFFF'FFFF);
  model.device_id = named->at("device_id").number(0, 0xFFFF'FFFF);
  model.architecture = architecture_of(model.vendor_id, model.device_id);
  return model;
}

bool is_of_same_family(const Device& one, const Device& other) {
  return one.vendor_id == other.vendor_id && one.architecture == other.architecture;
}

/// The family's architectures with a profile, and then an empty name for its other GPUs.
Names architectures_in(const std::string& family) {
  Names names;
  for (const Architecture& each : architectures) {
    if (each.vendor_id == simulated_device_named("sim:" + family)->vendor_id)
      names.emplace_back(each.name);
  }
  names.emplace_back();
  return names;
}

}  // namespace

Names audience_names() {
  Names names{"device"};
  std::ranges::move(gpu_families(), std::back_inserter(names));
  names.emplace_back("portable");
  return names;
}

Names default_audience(const Device& chosen) {
  if (!chosen.is_software()) return {"device"};
  Names others = audience_names();
  std::erase(others, "device");
  return others;
}

Names variant_labels() {
  Names labels;
  for (const Recipient& each : recipients_for(audience_names(), {}, {}, ""))
    labels.push_back(Variant{each.name, each.architecture}.label());
  return labels;
}

std::vector<Recipient> recipients_for(const Names& audience, const Device& chosen,
                                      const Launch& launch, const std::string& profile) {
  const std::optional<Device> tuned_on = model_of_profile(profile);
  Launch here = launch;
  here.setup.profile = !tuned_on || is_same_model(*tuned_on, chosen) ? profile : "";
  std::vector<Recipient> recipients;
  for (const std::string& name : audience_names()) {
    if (!has(audience, name)) continue;
    if (!has(gpu_families(), name)) {
      recipients.push_back({name, "", here});
      continue;
    }
    for (const std::string& architecture : architectures_in(name)) {
      Launch away = launch;
      away.setup.device = "sim:" + (architecture.empty() ? name : architecture);
      away.setup.require_gpu = false;
      const Device family = *simulated_device_named(away.setup.device);
      away.setup.profile = !tuned_on || is_of_same_family(*tuned_on, family) ? profile : "";
      const bool is_here = !chosen.is_software() && is_of_same_family(chosen, family) &&
                           here.setup.profile == away.setup.profile;
      recipients.push_back({name, architecture, is_here ? here : away});
    }
  }
  return recipients;
}

std::vector<Offer> offers_of(const Package& package) {
  // In this order: the kernels for the very model, those for its family, those for the device that
  // made the export, the portable ones, and those for other families.
  std::array<std::vector<Offer>, 5> ranks;
  for (std::size_t index = 0; index < package.variants.size(); ++index) {
    const Variant& variant = package.variants[index];
    const Device& device = variant.device;
    if (variant.name == "device") {
      ranks[0].push_back({index, device.vendor_id, device.device_id, device.device_id});
      ranks[2].push_back({index});
    } else if (variant.name == "portable") {
      ranks[3].push_back({index});
    } else if (variant.architecture.empty()) {
      ranks[1].push_back({index, device.vendor_id});
      ranks[4].push_back({index});
    } else {
      const Architecture& ids =
          *std::ranges::find(architectures, variant.architecture, &Architecture::name);
      ranks[1].push_back({index, ids.vendor_id, ids.first_device_id, ids.last_device_id});
    }
  }
  std::vector<Offer> offers;
  for (const std::vector<Offer>& rank : ranks)
    offers.insert(offers.end(), rank.begin(), rank.end());
  return offers;
}

}  // namespace gpuprim
