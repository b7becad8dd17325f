import { createRoot } from "react-dom/client";
import "./styles/index.css";

createRoot(document.body).render(<h1>Threadkeep</h1>);
