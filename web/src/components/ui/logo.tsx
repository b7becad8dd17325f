/** Drawn inline, so that the first paint fetches no image. */
export function Logo({ className }: { className?: string }) {
  return (
    <svg aria-hidden="true" viewBox="0 0 64 64" className={className}>
      <rect width="64" height="64" rx="15" fill="#0f766e" />
      <path
        d="M12 45c15 0 29-7 29-18 0-12-18-12-18 0 0 11 14 18 29 18"
        fill="none"
        stroke="#fff"
        strokeWidth="5"
        strokeLinecap="round"
      />
    </svg>
  );
}
