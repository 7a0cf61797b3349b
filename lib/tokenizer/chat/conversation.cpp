#include "lib/tokenizer/chat/conversation.hpp"

#include "formats/base/names.hpp"
#include "formats/base/python_text.hpp"
#include "lib/corpus/json/json_faults.hpp"
#include "lib/tokenizer/chat/jinja/builtins.hpp"
#include "lib/tokenizer/chat/jinja/printing.hpp"

namespace tokmill::chat {

using jinja::Kind;
using jinja::Origin;
using jinja::Value;

namespace {

/// The roles that ShareGPT's datasets mean by their own words.
constexpr Named<std::string_view> kShareGptRoles[] = {{"user", "human"},
                                                      {"assistant", "gpt"},
                                                      {"assistant", "chatgpt"},
                                                      {"assistant", "bing"},
                                                      {"assistant", "bard"},
                                                      {"assistant", "model"},
                                                      {"assistant", "function_call"},
                                                      {"tool", "observation"}};

/// None if it is missing, or if the value is no object.
Value field_of(const Value& object, std::string_view name) {
  const Value* found = object.is(Kind::kObject) ? object.find(name) : nullptr;
  return found != nullptr ? *found : Value::of(Kind::kNone);
}

/// A key with dots reaches inside objects, unless a field has that very name.
Value nested_field_of(const Value& object, std::string_view key) {
  Value found = field_of(object, key);
  for (size_t dot = key.find('.'); !found.is_given() && dot != key.npos;
       dot = key.find('.', dot + 1)) {
    const Value inner = field_of(object, key.substr(0, dot));
    if (inner.is_given()) found = nested_field_of(inner, key.substr(dot + 1));
  }
  return found;
}

void set_source(Value& value, uint32_t source) {
  if (value.is(Kind::kText)) value = Value::of_text(value.text(), {source});
  if (!value.is(Kind::kList) && !value.is(Kind::kObject)) return;
  for (Value& item : value.all()) set_source(item, source);
}

void check_content(const Value& content, size_t number) {
  if (!content.is(Kind::kList)) return;
  for (const Value& part : content.all()) {
    for (const std::string_view medium : {"image", "image_url", "video", "video_url", "audio",
                                          "audio_url", "input_audio", "input_image", "file"}) {
      const Value type = field_of(part, "type");
      const bool is_medium =
          type.is(Kind::kText) ? type.text() == medium : field_of(part, medium).is_given();
      if (is_medium)
        throw Error("message {} has a part of the type {}, and only text can be tokenized", number,
                    quote(medium));
    }
  }
}

/// Templates pass over these fields, and so would train what the record does not mean.
void check_fields(const Value& message, size_t number) {
  const Value weight = field_of(message, "weight");
  if (weight.is_number() && !weight.is_true() && message.speaker == jinja::Speaker::kAssistant)
    throw Error("message {} has a \"weight\" of 0, which tokmill does not follow", number);
  if (field_of(message, "content").is_given()) return;
  for (const std::string_view name : {"text", "value", "message"}) {
    if (field_of(message, name).is(Kind::kText))
      throw Error("message {} has {} in place of \"content\"", number, quote(name));
  }
}

class ConversationReader {
 public:
  ConversationReader(jinja::Workspace& space, JsonValueReader& reader, std::string_view json)
      : space_(space), reader_(reader), record_(reader.read(space, json, Origin::kRecord)) {
    if (!record_.is(Kind::kObject))
      throw Error("the record is {}, not a JSON object", describe(record_));
  }

  Conversation read(std::string_view key) && {
    key.empty() ? read_any_layout() : read_under(key);
    if (messages_.size == 0) throw Error("the conversation has no message");
    Conversation conversation{messages_, read_extra("tools", Kind::kList),
                              read_extra("documents", Kind::kList),
                              read_extra("chat_template_kwargs", Kind::kObject)};
    if (!conversation.variables.is_given())
      conversation.variables = Value::of_items(Kind::kObject, {});
    set_source(conversation.variables, Origin::kTemplate);
    return conversation;
  }

 private:
  Value field(std::string_view name) const { return field_of(record_, name); }

  json_faults::Keys first_keys() const {
    json_faults::Keys keys;
    for (size_t i = 0; i < record_.size && keys.size() <= json_faults::kMostKeysShown; i += 2)
      keys.emplace_back(record_.items[i].text());
    return keys;
  }

  void read_under(std::string_view key) {
    const Value found = nested_field_of(record_, key);
    if (!found.is_given()) throw Error("{}", json_faults::missing_key(key, first_keys()));
    const Value list = as_kind(key, found, Kind::kList);
    // Preference data keeps one prompt beside several answers.
    const Value role = list.size > 0 ? field_of(list.items[0], "role") : list;
    const bool is_answer = role.is(Kind::kText) && role.text() == "assistant";
    if (is_answer && field("prompt").is_given()) add_field("prompt", "user");
    add_list(key, list);
  }

  void read_any_layout() {
    if (field("messages").is_given()) return add_list("messages", field("messages"));
    const bool has_pair = field("prompt").is_given() && field("completion").is_given();
    const bool has_instruction = field("instruction").is_given() && field("output").is_given();
    const Value list = field("conversations");
    if (!list.is_given() && !has_pair && !has_instruction) {
      throw Error(
          "there is no \"messages\", \"conversations\", \"prompt\" with \"completion\", or "
          "\"instruction\" with \"output\": {}; name the list of messages with --key",
          json_faults::describe_keys(first_keys()));
    }
    if (list.is_given()) return add_list("conversations", list);
    if (!has_pair) return read_instruction();
    if (field("label").is(Kind::kBool) && !field("label").is_true())
      throw Error("the \"label\" is false, so the completion is not one to train on");
    add_field("prompt", "user");
    add_field("completion", "assistant");
  }

  void add_field(std::string_view name, std::string_view role) {
    field(name).is(Kind::kText) ? add_plain(role, field(name)) : add_list(name, field(name));
  }

  void read_instruction() {
    const Value history = read_extra("history", Kind::kList);
    for (const Value& pair : history.is_given() ? history.all() : std::span<Value>()) {
      if (!pair.is(Kind::kList) || pair.size != 2) throw Error("\"history\" is no list of pairs");
      add_plain("user", pair.items[0]);
      add_plain("assistant", pair.items[1]);
    }
    Value request = text_field("instruction");
    if (field("input").is_true())
      request =
          concatenate(space_, std::array{request, Value::of_text("\n\n"), text_field("input")});
    add_plain("user", request);
    add_plain("assistant", text_field("output"));
  }

  Value text_field(std::string_view name) const {
    if (!field(name).is(Kind::kText))
      throw Error("{} holds {}, not text", quote(name), describe(field(name)));
    return field(name);
  }

  /// Tables often keep a list or an object as the string of its JSON.
  Value as_kind(std::string_view name, Value value, Kind kind) {
    const bool is_list = kind == Kind::kList;
    if (value.is(Kind::kText) && trim(value.text()).starts_with(is_list ? '[' : '{'))
      value = with_place(quote(name),
                         [&] { return reader_.read(space_, value.text(), Origin::kRecord); });
    if (!value.is(kind))
      throw Error("{} holds {}, not {}", quote(name), describe(value),
                  is_list ? "a list" : "an object");
    return value;
  }

  Value read_extra(std::string_view name, Kind kind) {
    const Value value = field(name);
    const bool is_blank = value.is(Kind::kText) && (value.size == 0 || value.text() == "null");
    return value.is_given() && !is_blank ? as_kind(name, value, kind) : Value::of(Kind::kNone);
  }

  Value object_of(std::initializer_list<Value> members) {
    return space_.copy(Kind::kObject, members);
  }

  void add_plain(std::string_view role, const Value& content) {
    add_message(object_of(
        {Value::of_text("role"), Value::of_text(role), Value::of_text("content"), content}));
  }

  void add_list(std::string_view name, const Value& list) {
    for (const Value& entry : as_kind(name, list, Kind::kList).all()) {
      if (!entry.is(Kind::kObject))
        throw Error("message {} is {}, not an object", messages_.size + 1, describe(entry));
      const bool is_share_gpt =
          !field_of(entry, "role").is_given() && field_of(entry, "from").is(Kind::kText);
      is_share_gpt ? add_share_gpt(field_of(entry, "from").text(), field_of(entry, "value"))
                   : add_message(entry);
    }
  }

  void add_share_gpt(std::string_view from, const Value& value) {
    if (!value.is(Kind::kText))
      throw Error("the \"value\" of message {} is {}, not text", messages_.size + 1,
                  describe(value));
    const auto* known = row_named(kShareGptRoles, from);
    if (from != "function_call") return add_plain(known != nullptr ? known->value : from, value);
    const bool is_one = trim(value.text()).starts_with('{');
    const Value read = as_kind(from, value, is_one ? Kind::kObject : Kind::kList);
    const Value calls = is_one ? space_.copy(Kind::kList, {&read, 1}) : read;
    const Value function = Value::of_text("function");
    for (Value& call : calls.all())
      call = object_of({Value::of_text("type"), function, function, call});
    add_message(
        object_of({Value::of_text("role"), Value::of_text("assistant"), Value::of_text("content"),
                   Value::of_text(""), Value::of_text("tool_calls"), calls}));
  }

  /// Transformers gives the reasoning two names, whichever it came with.
  Value with_reasoning(const Value& message) {
    for (const std::string_view name : {"reasoning_content", "thinking", "reasoning"}) {
      const Value* reasoning = message.find(name);
      if (reasoning == nullptr) continue;
      Value members =
          space_.append(object_of({Value::of_text("thinking"), *reasoning}), message.all());
      members = space_.append(members, std::array{Value::of_text("reasoning_content"), *reasoning});
      return make_object(space_, members.all());
    }
    return message;
  }

  /// The record's own system prompt goes first, unless the messages begin with one.
  void add_system_before(const Value& message) {
    const Value role = field_of(message, "role");
    const bool is_system =
        role.is(Kind::kText) && (role.text() == "system" || role.text() == "developer");
    if (!is_system && field("system").is_true()) add_plain("system", text_field("system"));
  }

  void add_message(Value message) {
    if (messages_.size == 0) add_system_before(message);
    const size_t number = messages_.size + 1;
    uint32_t kept = 0;
    for (size_t i = 0; i < message.size; i += 2) {
      if (!message.items[i + 1].is_given()) continue;
      message.items[kept] = message.items[i];
      message.items[kept + 1] = message.items[i + 1];
      kept += 2;
    }
    message.size = kept;
    message = with_reasoning(message);
    set_source(message, Origin::kFirstMessage + messages_.size);

    Value* role = message.find("role");
    if (role == nullptr || !role->is(Kind::kText))
      throw Error("message {} has no \"role\"", number);
    const jinja::Role* known = row_named(jinja::kRoles, role->text());
    if (known == nullptr) {
      throw Error(
          "message {} has the unknown role {}; the usual ones are system, user, assistant and tool",
          number, quote(role->text()));
    }
    *role =
        Value::of_text(known->name);  // It is part of the template's frame, and not of the text.
    message.speaker = known->speaker;
    check_content(field_of(message, "content"), number);
    check_fields(message, number);
    messages_ = space_.append(messages_, {&message, 1});
  }

  jinja::Workspace& space_;
  JsonValueReader& reader_;
  Value record_;
  Value messages_ = Value::of_items(Kind::kList, {});
};

}  // namespace

Conversation read_conversation(jinja::Workspace& space, JsonValueReader& reader,
                               std::string_view record, std::string_view key) {
  return ConversationReader(space, reader, record).read(key);
}

bool has_parts(const Value& message) { return field_of(message, "content").is(Kind::kList); }

std::string_view first_call_of(const Value& message) {
  const Value calls = field_of(message, "tool_calls");
  const bool has_calls = calls.is(Kind::kList) && calls.size > 0;
  const Value call = has_calls ? calls.items[0] : field_of(message, "function_call");
  const Value function = field_of(call, "function");
  const Value name = field_of(function.is_given() ? function : call, "name");
  return name.is(Kind::kText) ? name.text() : "";
}

bool has_text(const Value& message) {
  const auto is_text = [](const Value& value) {
    return value.is(Kind::kText) && !python::strip(value.text()).empty();
  };
  const Value content = field_of(message, "content");
  if (!content.is(Kind::kList)) return is_text(content);
  return std::ranges::any_of(content.all(), [&](const Value& part) {
    return is_text(part) || is_text(field_of(part, "text"));
  });
}

}  // namespace tokmill::chat
