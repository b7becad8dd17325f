/** Suggested by name. Any other OpenAI-compatible server works as well. */
export const BASE_URLS = new Map([
  ["OpenAI", "https://api.openai.com/v1"],
  ["DeepSeek", "https://api.deepseek.com/v1"],
  ["Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1"],
  ["OpenRouter", "https://openrouter.ai/api/v1"],
  ["Ollama", "http://127.0.0.1:11434/v1"],
  ["LM Studio", "http://127.0.0.1:1234/v1"],
]);
