"""One seat's conversation: a view becomes messages, and a reply becomes a move or feedback."""

from zopa.chat.conversation import ChatMessage, Conversation, as_messages, kept_reply
from zopa.chat.extract import is_strict_json, leaves_no_answer
from zopa.chat.prompt import reply_schema, system_prompt, write_reply
from zopa.chat.reply import ParsedReply, check_move, read_reply
from zopa.chat.style import PROMPT_VERSION, READING_VERSION, STYLE, STYLE_KEYS, Style, parse_style
