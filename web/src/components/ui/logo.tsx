/** Drawn inline, so that the first paint fetches no image. */
export function Logo({ className }: { className?: string }) {
  return (
    <svg aria-hidden="true" viewBox="0 0 64 64" className={className}>
      <rect width="64" height="64" rx="15" fill="#0f766e" />
      <path
        d="M17 20h24a6 6 0 0 1 0 12H23a6 6 0 0 0 0 12h14"
        fill="none"
        stroke="#fff"
        strokeWidth="5"
        strokeLinecap="round"
      />
      <circle cx="46" cy="44" r="3.5" fill="#99f6e4" />
    </svg>
  );
}
