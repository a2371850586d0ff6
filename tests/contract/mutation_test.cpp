#include <functional>
#include <map>
#include <random>
#include <set>

#include "support/testing.hpp"

// Generates modules, changes one thing in each, and compares the diff with what that change must give.
namespace ptxsig::test {
namespace {

struct Argument {
  std::string mangled, type, suffix{};
};

struct Generated {
  std::string name;
  bool is_extern_c = false;
  bool is_anonymous = false;
  std::vector<Argument> params{};
  std::string directives{};
};

struct Build {
  std::string head = header;
  std::string hash = "c2de202b";
  std::string param_stem = "_param_";
  std::string body = "ret;";
  std::string variables = ".const .b8 table[16];\n.global .b8 $str[4];\n";
  std::vector<Generated> kernels;

  [[nodiscard]] std::string text() const {
    std::string text = head + variables;
    for (const Generated& kernel : kernels) {
      std::string symbol = fmt::format("{}{}", kernel.name.size(), kernel.name);
      if (kernel.is_anonymous) symbol = fmt::format("N20_GLOBAL__N__{}{}E", hash, symbol);
      symbol = kernel.is_extern_c
                   ? kernel.name
                   : "_Z" + symbol + joined(kernel.params, "", [](const Argument& a) { return a.mangled; });
      const auto declared = [&](const Argument& a) {
        return fmt::format(".param {} {}{}{}{}", a.type, symbol, param_stem, &a - kernel.params.data(), a.suffix);
      };
      text += fmt::format(".entry {}({}) {} {{ {} }}\n", symbol, joined(kernel.params, ", ", declared),
                          kernel.directives, body);
    }
    return text;
  }
};

const std::vector<Argument>& all_arguments() {
  static const std::vector<Argument> all{{"i", ".u32"},
                                         {"f", ".f32"},
                                         {"b", ".u8"},
                                         {"d", ".f64"},
                                         {"Pf", ".u64"},
                                         {"s", ".u16"},
                                         {"3Box", ".align 4 .b8", "[16]"}};
  return all;
}

struct Change {
  const char* name;
  const char* rule;  // Empty for a harmless one.
  // Gets the build, one of its kernels, and the index of that kernel's parameter of mangled type `needs`.
  std::function<void(Build&, Generated&, std::size_t)> apply;
  const char* needs = "i";
  bool needs_symbol = false;
};

std::vector<Change> changes() {
  const auto becomes = [](const Argument& argument) {
    return [=](Build&, Generated& k, std::size_t i) { k.params[i] = argument; };
  };
  const auto retyped = [](const char* type) {
    return [=](Build&, Generated& k, std::size_t i) { k.params[i].type = type; };
  };
  const auto bounded = [](const char* text) { return [=](Build&, Generated& k, std::size_t) { k.directives = text; }; };
  const auto edited = [](std::string Build::* part, const char* from, const char* to) {
    return [=](Build& b, Generated&, std::size_t) { b.*part = replaced(b.*part, from, to); };
  };
  return {
      {"widen", "param-size", becomes({"x", ".u64"})},
      {"int to float", "param-kind", becomes({"f", ".f32"})},
      {"double to pointer", "param-kind", becomes({"Pf", ".u64"}), "d"},
      {"pointee", "param-pointee", becomes({"Pd", ".u64"}), "Pf", true},
      {"add const", "symbol-changed", becomes({"PKf", ".u64"}), "Pf", true},
      {"grow struct", "param-size", becomes({"3Box", ".align 4 .b8", "[20]"}), "3Box"},
      {"align struct", "param-align", becomes({"3Box", ".align 16 .b8", "[16]"}), "3Box"},
      {"insert", "param-count",
       [](Build&, Generated& k, std::size_t i) {
         k.params.insert(k.params.begin() + static_cast<int>(i), {"d", ".f64"});
       }},
      {"delete", "param-count",
       [](Build&, Generated& k, std::size_t i) { k.params.erase(k.params.begin() + static_cast<int>(i)); }},
      {"linkage", "symbol-changed", [](Build&, Generated& k, std::size_t) { k.is_extern_c = !k.is_extern_c; }},
      {"remove kernel", "kernel-removed", [](Build& b, Generated&, std::size_t) { b.kernels.pop_back(); }},
      {"rename kernel", "kernel-removed", [](Build&, Generated& k, std::size_t) { k.name += "x"; }},
      {"tighten", "bounds-tightened", bounded(".maxntid 128")},
      {"require block", "bounds-tightened", bounded(".reqntid 256")},
      {"cluster", "cluster-changed", bounded(".maxntid 256 .reqnctapercluster 2")},
      {"resize variable", "variable-size", edited(&Build::variables, "16", "32")},
      {"rename variable", "variable-removed", edited(&Build::variables, "table", "other")},
      {"signed bool", "", retyped(".s8"), "b"},
      {"signed int", "", retyped(".s32")},
      {"untyped int", "", retyped(".b32")},
      {"untyped float", "", retyped(".b32"), "f"},
      {"annotate pointer", "", retyped(".u64 .ptr .global .align 1"), "Pf"},
      {"loosen", "", bounded(".maxntid 512 .minnctapersm 2")},
      {"reshape bound", "", bounded(".maxntid 16, 16, 1")},
      {"reorder", "", [](Build& b, Generated&, std::size_t) { std::ranges::reverse(b.kernels); }},
      {"add kernel", "", [](Build& b, Generated&, std::size_t) { b.kernels.push_back({"fresh", true}); }},
      {"move source", "", edited(&Build::hash, "c2de", "0123")},
      {"rename parameters", "", edited(&Build::param_stem, "param", "arg")},
      {"body", "", edited(&Build::body, "ret", "{ exit; } ret")},
      {"string literal", "", edited(&Build::variables, "[4]", "[9]")},
      {"debug", "", edited(&Build::head, "sm_80", "sm_80, debug")},
      {"older target", "", edited(&Build::head, "sm_80", "sm_75")},
  };
}

Build random_build(std::mt19937& random) {
  Build build;
  for (std::size_t count = 2 + random() % 4; build.kernels.size() < count;) {
    Generated kernel{fmt::format("k{}", build.kernels.size()), random() % 2 == 0, random() % 3 == 0, all_arguments(),
                     ".maxntid 256"};
    for (std::size_t extra = random() % 5; extra > 0; --extra)
      kernel.params.push_back(all_arguments()[random() % all_arguments().size()]);
    std::ranges::shuffle(kernel.params, random);
    build.kernels.push_back(kernel);
  }
  return build;
}

Contract contract_of(const Build& build) {
  const Module module = Module::parse(build.text(), "k.ptx");
  return Contract::of({&module, 1});
}

TEST(Mutation, CatchesEveryBreakAndNothingElse) {
  std::mt19937 random(7);
  const std::vector<Change> all = changes();
  for (std::size_t round = 0; round < 100 * all.size(); ++round) {
    const Change& change = all[round % all.size()];
    Build build = random_build(random);
    Generated& kernel = build.kernels[random() % build.kernels.size()];
    if (change.needs_symbol) kernel.is_extern_c = false;
    const Contract before = Contract::parse(contract_of(build).lock_text(), "ptxsig.lock");
    change.apply(build, kernel,
                 static_cast<std::size_t>(std::ranges::find(kernel.params, change.needs, &Argument::mangled) -
                                          kernel.params.begin()));

    std::vector<std::string> rules;
    for (const Finding& finding : before.diff(contract_of(build))) {
      if (finding.severity != Severity::note) rules.emplace_back(info(finding.rule).name);
    }
    ASSERT_EQ(joined(rules, " "), change.rule) << change.name << ":\n" << build.text();
  }
}

TEST(Lock, EqualsABuildWithManyCopiesOfAStaticKernel) {
  std::mt19937 random(9);
  std::string text;
  for (int unit = 0; unit < 1000; ++unit) {
    text += fmt::format(".version 8.7\n.target sm_{}\n.entry k(.param .b8 a[{}]) {{}}\n", 75 + random() % 3 * 5,
                        1 + random() % 2);
  }
  const Module module = Module::parse(text);
  const Contract contract = Contract::of({&module, 1});
  EXPECT_GT(contract.kernel_count(), 500U);  // Neighbours for different GPUs are one unit.
  EXPECT_THAT(summary(Contract::parse(contract.lock_text(), "ptxsig.lock").diff(contract)), IsEmpty());
}

TEST(Lock, HasTheSameBytesForTheSameContract) {
  const std::set<std::string_view> invisible{"signed bool",    "signed int",  "annotate pointer",  "reshape bound",
                                             "reorder",        "move source", "rename parameters", "body",
                                             "string literal", "debug"};
  std::mt19937 random(8);
  for (const Change& change : changes()) {
    if (!invisible.contains(change.name)) continue;
    for (int round = 0; round < 20; ++round) {
      Build build = random_build(random);
      const std::string before = contract_of(build).lock_text();
      Generated& kernel = build.kernels.front();
      change.apply(build, kernel,
                   static_cast<std::size_t>(std::ranges::find(kernel.params, change.needs, &Argument::mangled) -
                                            kernel.params.begin()));
      ASSERT_EQ(contract_of(build).lock_text(), before) << change.name;
      ASSERT_EQ(Contract::parse(before, "ptxsig.lock").lock_text(), before);
    }
  }
}

TEST(Lock, KeepsANameThatItCannotParse) {
  const std::string stored = R"json({"ptxsig_lock": 2,
    "types": {"T": {"kind": "struct", "size": 1, "from": "debug", "full_name": ":odd", "fields": []}},
    "modules": [{"path": "k.ptx", "architectures": [], "variables": [],
                 "kernels": [{"name": "k", "symbol": "k", "params": [{"type": "T", "evidence": "debug"}]}]}]})json";
  const std::string written = Contract::parse(stored, "ptxsig.lock").lock_text();
  EXPECT_NE(written.find(R"("full_name": ":odd")"), std::string::npos) << written;
}

}  // namespace
}  // namespace ptxsig::test
