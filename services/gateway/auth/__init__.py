"""Who is calling: cookies, tokens, linking and sign-in."""
